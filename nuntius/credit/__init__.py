"""What texts cost and who has paid: the monthly limit, allowances, credit and its ledger."""
