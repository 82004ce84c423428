# Questions for tickets.csv, whose texts were written and labelled by a model.
team:
  type: choice
  instructions: Which team should handle this ticket?
  criteria: [billing, delivery, account, faults]
refund:
  type: noul
  instructions: Does the customer ask for money back?
