# Model-labelled cases that are only reported on. The format is that of cases.yaml.
menus:
  desk: {returns: "Sending goods back", tracking: "Where an order is", login: "Passwords and accounts", wholesale: "Bulk orders for businesses"}
  emotion: [anger, fear, joy, sadness, surprise, disgust]
  season: [spring, summer, autumn, winter]
  genre: [comedy, horror, romance, documentary, western, science-fiction]
  length: [short, feature, epic]
  car: [hatchback, van, convertible, pickup, limousine]
  gearbox: [manual, automatic]
  fuel: [petrol, diesel, electric]
  doneness: [rare, medium, well-done]
  side: [chips, salad, rice, none]
  doctor: {cardiology: "Heart and circulation", dermatology: "Skin, hair and nails", ophthalmology: "Eyes and sight", orthopaedics: "Bones and joints", dentistry: "Teeth and gums"}
  shipping: {s1: "Next morning, the dearest", s2: "Three days, a fair price", s3: "Two weeks, free"}
  bed: [single, twin, double, king]
  view: [sea, garden, city, mountain]
  thing: [anchor, apple, axe, balloon, basket, bell, bicycle, blanket, book, bottle, broom, bucket, camera, candle, carpet, chair, clock, comb, compass, crown, cup, drum, envelope, fork, glove, guitar, hammer, hat, kettle, key, kite, knife, ladder, lamp, mirror, needle, oven, pencil, pillow, rope, saddle, scissors, shoe, spoon, telescope, tent, towel, umbrella, wallet, whistle]
scales:
  satisfaction: [Very dissatisfied, Dissatisfied, Satisfied, Very satisfied]
  skill: [Beginner, Intermediate, Expert]
  priority: [Low, Medium, High]
  warmth: [Freezing, Cool, Warm, Scorching]
cases:
  - state: "These boots are a size too small. How do I post them back?"
    yes: ["Does the customer want to return something?"]
    no: ["Are the boots too big?"]
    choices: [["Which desk should answer?", returns, desk]]
  - state: "We run six cafes and would like a quote for two thousand mugs. There is no rush."
    yes: ["Is the writer a business customer?"]
    no: ["Is this a complaint?"]
    choices: [["Which desk should answer?", wholesale, desk]]
    scores: [["What priority does this have?", 0, priority]]
  - state: "Someone changed my password and is spending my money right now!"
    yes: ["Has the account been broken into?"]
    no: ["Is the writer relaxed?"]
    choices: [["Pick the desk.", login, desk]]
    scores: [["What priority does this have?", 2, priority]]
  - state: "I heard footsteps behind me in the dark and my hands began to shake."
    yes: ["Is the narrator frightened?"]
    no: ["Does this happen in bright sunshine?"]
    choices: [["Which emotion is shown?", fear, emotion]]
  - state: "How dare they tow my car! I could smash something."
    yes: ["Was a vehicle taken away?"]
    no: ["Is the speaker grateful?"]
    choices: [["Name the emotion.", anger, emotion]]
    scores: [["How satisfied is the speaker?", 0, satisfaction]]
  - state: "Icicles hung from the roof and the lake was solid enough to skate on."
    yes: ["Is the lake frozen?"]
    no: ["Is it a good day for a swim?"]
    choices: [["Which season is it?", winter, season]]
    scores: [["How warm is it?", 0, warmth]]
  - state: "The tarmac was melting at 44 degrees and the beaches were packed."
    yes: ["Were many people at the seaside?"]
    no: ["Was it raining?"]
    choices: [["Which season is it?", summer, season]]
    scores: [["How warm is it?", 3, warmth]]
  - state: "I've only got ten minutes and I need a good laugh."
    yes: ["Is the viewer pressed for time?"]
    no: ["Does the viewer want to be scared?"]
    choices: [["Choose the genre.", comedy, genre], ["Choose the length.", short, length]]
  - state: "Cowboys, please, and the longer the better: four hours is fine."
    yes: ["Is the viewer happy with a long film?"]
    no: ["Does the viewer ask for cartoons?"]
    choices: [["Which genre is wanted?", western, genre], ["Which length is wanted?", epic, length]]
  - state: "I'm moving a sofa and twenty boxes. I never learnt to use a clutch, and I'd like no exhaust fumes."
    yes: ["Does the driver need a lot of space?"]
    no: ["Can the driver use a clutch?"]
    choices: [["Choose the vehicle.", van, car], ["Choose the gearbox.", automatic, gearbox], ["Choose the fuel.", electric, fuel]]
  - state: "Roof down along the coast, with a stick shift and a good old gasoline engine."
    yes: ["Will the trip be near the sea?"]
    no: ["Does the driver want a battery car?"]
    choices: [["Which car fits?", convertible, car], ["Which gearbox fits?", manual, gearbox], ["Which fuel fits?", petrol, fuel]]
  - state: "Steak, still red and bloody inside, with some green leaves."
    yes: ["Does the diner eat meat?"]
    no: ["Is the diner ordering fish?"]
    choices: [["How should it be cooked?", rare, doneness], ["Which side?", salad, side]]
  - state: "Cook it right through, no pink at all. Fries with it."
    yes: ["Does the diner want a side dish?"]
    no: ["Does the diner want it pink?"]
    choices: [["Choose the doneness.", well-done, doneness], ["Choose the side.", chips, side]]
  - state: "An itchy red rash has spread over both my arms."
    yes: ["Is this a health problem?"]
    no: ["Is a bone broken?"]
    choices: [["Which clinic should see the patient?", dermatology, doctor]]
  - state: "Street signs have gone blurry and I can't read small print."
    yes: ["Does the patient have trouble seeing?"]
    no: ["Does the patient have toothache?"]
    choices: [["Refer the patient.", ophthalmology, doctor]]
  - state: "It must be here by breakfast tomorrow, whatever it costs."
    yes: ["Is speed more important than price?"]
    no: ["Is the buyer happy to wait?"]
    choices: [["Which delivery should be used?", s1, shipping]]
    scores: [["How high is the priority?", 2, priority]]
  - state: "I don't mind when it comes as long as I pay nothing for postage."
    yes: ["Does the buyer want free delivery?"]
    no: ["Is the order urgent?"]
    choices: [["Which delivery should be used?", s3, shipping]]
  - state: "Two separate beds for my colleague and me, looking out on the waves."
    yes: ["Are two people staying?"]
    no: ["Is the guest travelling alone?"]
    choices: [["Choose the bed.", twin, bed], ["Choose the view.", sea, view]]
  - state: "I've never written a line of code. What is a variable?"
    yes: ["Is the writer new to programming?"]
    no: ["Is the writer reporting a crash?"]
    scores: [["How skilled is the writer?", 0, skill]]
  - state: "After twenty years maintaining compilers, I rewrote our register allocator last week."
    yes: ["Does the writer work on software?"]
    no: ["Is this the writer's first job?"]
    scores: [["How skilled is the writer?", 2, skill]]
  - state: "Flawless service from start to finish. I could not be happier."
    yes: ["Is this praise?"]
    no: ["Did something go wrong?"]
    scores: [["How satisfied is the customer?", 3, satisfaction]]
  - state: "The repair was a bit slow and cost more than I'd hoped."
    yes: ["Does the customer mention cost?"]
    no: ["Was the repair free?"]
    scores: [["How satisfied is the customer?", 1, satisfaction]]
  - state: "It does the job and I have no complaints."
    yes: ["Does the product work?"]
    no: ["Does the customer want money back?"]
    scores: [["How satisfied is the customer?", 2, satisfaction]]
  - state: "A breeze made me glad of my light jacket, though it was far from cold."
    yes: ["Was there some wind?"]
    no: ["Was there a blizzard?"]
    scores: [["How warm was it?", 1, warmth]]
  - state: "You open it above your head when it rains."
    yes: ["Does it keep you dry?"]
    no: ["Is it something to eat?"]
    choices: [["Which thing is it?", umbrella, thing]]
  - state: "Its needle always points north."
    yes: ["Does it help with finding the way?"]
    no: ["Is it a musical instrument?"]
    choices: [["What is described?", compass, thing]]
  - state: "You climb its rungs to reach the gutter."
    yes: ["Does it help you get higher?"]
    no: ["Is it worn on the hand?"]
    choices: [["Name the object.", ladder, thing]]
  - state: "Astronomers look through it at distant stars."
    yes: ["Is it used to see far things?"]
    no: ["Is it used for cooking?"]
    choices: [["Name the object.", telescope, thing]]
