# Questions for messages.csv, whose texts were written and labelled by a model.
department:
  type: choice
  instructions: Which department of the council should read this?
  criteria: [roads, waste, lighting, parks, parking, noise]
kind:
  type: choice
  instructions: What kind of message is it?
  criteria: [problem, question, suggestion, praise]
