"""Payment gateways: values in, values out."""
