"""Whether the Service made money: what its texts cost, and what their credit was bought for."""
