# Model-labelled cases that the weights are fitted on, and that the prompts were chosen on.
# `yes` and `no` list Nouls by their answer. A choice is [question, right option, menu] and a score
# is [question, right level, scale], where a menu or scale is given in place or by its name.
menus:
  department: {accounts: "Invoices, payments and tax", facilities: "Buildings, heating and furniture", it: "Computers, logins and software", people: "Hiring, leave and pay disputes", legal: "Contracts and compliance"}
  sentiment: [positive, negative, neutral]
  section: [sport, politics, science, business, arts, weather, crime, health]
  language: [English, French, German, Spanish, Italian]
  cup: [small, medium, large]
  milk: [none, whole, oat, soy, almond, skimmed]
  drink: [espresso, latte, cappuccino, tea, hot-chocolate, americano, cold-brew]
  difficulty: [story, easy, normal, hard, nightmare]
  switch: ["on", "off"]
  camera: [first-person, third-person, top-down]
  light: {candle: "Very dim and amber", warm: "Soft yellowish white", daylight: "Bright, cool and white", party: "Flashing colours", "off": "No light at all"}
  degrees: ["16", "18", "20", "22", "25"]
  fan: [silent, low, medium, turbo]
  seat: [window, aisle, middle]
  cabin: [economy, premium, business, first]
  meal: [standard, vegetarian, vegan, halal, kosher, gluten-free, child]
  tool: {calendar: "Create or move an appointment", search: "Look something up on the web", calculator: "Work out a sum", mail: "Send a message to someone", timer: "Count down and ring", maps: "Find a route to a place", music: "Play a song"}
  plan: {p1: "Free, for one person trying things out", p2: "For a small team that shares projects", p3: "For a large company that needs single sign-on and audits"}
  wash: {c30: "Cool and gentle, for wool and silk", c40: "Everyday mixed clothes", c90: "Boiling hot, to disinfect towels and sheets", q15: "The fastest, for lightly worn things"}
  chart: [bar, line, pie, scatter, map, table]
  palette: [grayscale, pastel, neon, earth, ocean]
  format: [png, svg, pdf, csv]
  workout: [yoga, running, cycling, swimming, weights, boxing, rowing, walking]
  minutes: ["5", "15", "30", "60", "90"]
  effort: [light, moderate, intense]
  crust: [thin, deep-pan, stuffed, gluten-free]
  heat: [mild, medium, hot, extra-hot]
  animal: [ant, bat, bear, bee, camel, cat, cow, crab, crow, deer, dog, dolphin, duck, eagle, elephant, fox, frog, giraffe, goat, horse, kangaroo, lion, mouse, octopus, owl, panda, parrot, penguin, pig, rabbit, rat, seal, shark, sheep, snail, snake, spider, swan, tiger, turtle, whale, wolf, worm, zebra, hen, moth, otter, mole, goose, donkey]
  country: [Argentina, Australia, Austria, Belgium, Brazil, Canada, Chile, China, Colombia, Cuba, Denmark, Egypt, Ethiopia, Finland, France, Germany, Ghana, Greece, Hungary, Iceland, India, Indonesia, Iran, Ireland, Italy, Japan, Kenya, Mexico, Morocco, Nepal, Netherlands, New Zealand, Nigeria, Norway, Peru, Poland, Portugal, Russia, South Africa, South Korea, Spain, Sweden, Switzerland, Thailand, Turkey, Ukraine, United Kingdom, United States, Vietnam, Zambia]
  room: [attic, balcony, bank, barn, bathroom, beach, bedroom, bridge, cafe, cellar, church, cinema, classroom, court, factory, farm, forest, garage, garden, gym, harbour, hospital, hotel, kitchen, laboratory, library, market, mine, museum, office, park, pharmacy, playground, prison, restaurant, school, stadium, station, studio, supermarket, theatre, tunnel, warehouse, workshop, zoo, airport, bakery, lift, desert, cave]
scales:
  stars: [Terrible, Poor, Average, Good, Excellent]
  urgency: [Not urgent, Somewhat urgent, Very urgent]
  politeness: [Rude, Neutral, Polite]
  severity: ["Cosmetic: nothing stops working", "Minor: there is a way round it", "Major: a feature is unusable", "Critical: everything is down or data is lost"]
  formality: [Very casual, Everyday, Formal]
  danger: [Harmless, Some risk, Life-threatening]
  mood: [Miserable, A little down, Content, Overjoyed]
cases:
  - state: "My laptop refuses my password since this morning and I present to the board in twenty minutes. Please help!"
    yes: ["Is the writer locked out of a computer?", "Is the writer short of time?"]
    no: ["Is this about a salary?", "Has the problem been solved?"]
    choices: [["Which department should get this?", it, department]]
    scores: [["How urgent is this?", 2, urgency]]
  - state: "Whenever somebody has a spare moment, the radiator in room 4 rattles a bit. No hurry at all, and thank you so much."
    yes: ["Does the writer say thank you?", "Is something making a noise?"]
    no: ["Is this an emergency?", "Is the writer threatening anyone?"]
    choices: [["Who should deal with it?", facilities, department]]
    scores: [["How urgent is it?", 0, urgency], ["How polite is the message?", 2, politeness]]
  - state: "You idiots have paid our invoice into the wrong account AGAIN. Fix it today or we stop all deliveries."
    yes: ["Does the message contain an insult?", "Has this happened before?"]
    no: ["Is the sender satisfied?", "Is the sender applying for a job?"]
    choices: [["Route this message.", accounts, department], ["What is the sentiment?", negative, sentiment]]
    scores: [["How polite is the sender?", 0, politeness], ["How urgent is the matter?", 2, urgency]]
  - state: "I would like to take three weeks of parental leave next autumn. Could you kindly tell me which form to use?"
    yes: ["Does the writer ask a question?"]
    no: ["Is the writer resigning?"]
    choices: [["Which department handles this?", people, department]]
    scores: [["How polite is the writer?", 2, politeness], ["How urgent is the request?", 0, urgency]]
  - state: "The best headphones I have ever owned. Rich sound, the battery lasts all week, and they came a day early."
    yes: ["Would the reviewer recommend the product?", "Is the battery mentioned?"]
    no: ["Was the delivery late?", "Is the price mentioned?"]
    choices: [["What is the sentiment of the review?", positive, sentiment]]
    scores: [["How does the reviewer rate the product?", 4, stars]]
  - state: "The kettle leaked on the first day and melted its own handle on the second. Total rubbish. Avoid."
    yes: ["Was the product faulty?"]
    no: ["Is the reviewer happy?"]
    choices: [["Classify the sentiment.", negative, sentiment]]
    scores: [["What rating does this review give?", 0, stars]]
  - state: "The hotel was all right. Nothing special, nothing awful: a bed, a shower and a so-so breakfast."
    yes: ["Did the room have a shower?"]
    no: ["Was the guest amazed?"]
    choices: [["What is the overall feeling?", neutral, sentiment]]
    scores: [["How was the stay?", 2, stars]]
  - state: "A decent novel with a strong opening. The middle drags slightly, but I enjoyed it."
    yes: ["Is this about a book?"]
    no: ["Did the reader hate it?"]
    scores: [["How good did the reader find it?", 3, stars]]
  - state: "The soup was lukewarm and we waited ages for the bill, though the bread was fine. Disappointing."
    yes: ["Was the service slow?"]
    no: ["Was the soup hot?"]
    choices: [["Where did this happen?", restaurant, room]]
    scores: [["How was the meal?", 1, stars]]
  - state: "A header in the 89th minute gave the visitors a 2-1 win and a place in the cup final."
    yes: ["Did the visitors win?"]
    no: ["Did the match end in a draw?"]
    choices: [["Which section does this belong in?", sport, section], ["Where did it take place?", stadium, room]]
  - state: "Astronomers have found water vapour in the atmosphere of a planet forty light years away."
    yes: ["Is this about space?"]
    no: ["Does it say that life was found?"]
    choices: [["What is the topic?", science, section]]
  - state: "Shares in the carmaker fell by a tenth after it warned that profits would miss forecasts."
    yes: ["Is this bad news for investors?"]
    no: ["Did the share price rise?"]
    choices: [["Pick the news section.", business, section], ["What is the tone of the news?", negative, sentiment]]
  - state: "Two men were arrested after jewellery worth a million was stolen from a shop overnight. Nobody was hurt."
    yes: ["Were there arrests?"]
    no: ["Was anyone injured?"]
    choices: [["What kind of story is it?", crime, section]]
  - state: "Je voudrais réserver une table pour deux personnes ce soir, s'il vous plaît."
    yes: ["Is this a booking request?"]
    no: ["Is this written in English?"]
    choices: [["Which language is this?", French, language]]
  - state: "Der Zug nach Hamburg hat heute zwanzig Minuten Verspätung."
    yes: ["Is this about a train?"]
    no: ["Is this a recipe?"]
    choices: [["What language is the text in?", German, language]]
  - state: "A big oat latte please, I need to wake up."
    yes: ["Is the customer ordering coffee?"]
    no: ["Does the customer order food?"]
    choices: [["Which size fits the request?", large, cup], ["Which milk?", oat, milk], ["Choose the drink.", latte, drink]]
  - state: "Just a tiny, strong black shot of coffee. No milk."
    yes: ["Does the customer want it black?"]
    no: ["Does the customer want milk?"]
    choices: [["Choose the size.", small, cup], ["Choose the milk.", none, milk], ["Choose the drink.", espresso, drink]]
  - state: "Something warm with cocoa for my son, regular size, with soya because he can't have dairy."
    yes: ["Is the drink for a child?"]
    no: ["Should the drink be iced?"]
    choices: [["Which cup size should be used?", medium, cup], ["Which milk should be used?", soy, milk], ["Which drink should be made?", hot-chocolate, drink]]
  - state: "I've beaten this game twice. Give me the most brutal challenge there is, seen through my own eyes, and no subtitles."
    yes: ["Is the player experienced?"]
    no: ["Does the player want an easy time?"]
    choices: [["Which difficulty does the user want?", nightmare, difficulty], ["Should subtitles be on or off?", "off", switch], ["Which camera does the user want?", first-person, camera]]
  - state: "I'm hard of hearing so I need captions. Keep the fights simple, and show the world from above like a map."
    yes: ["Does the player need subtitles?"]
    no: ["Does the player ask for harder enemies?"]
    choices: [["Choose the difficulty.", easy, difficulty], ["Choose the subtitles setting.", "on", switch], ["Choose the camera.", top-down, camera]]
  - state: "I'm freezing. Make it as warm as you can, and give me bright white light to work by."
    yes: ["Is the speaker cold?"]
    no: ["Is the speaker going to sleep?"]
    choices: [["Which temperature should be set?", "25", degrees], ["Which lighting should be set?", daylight, light]]
  - state: "Bedtime. Total darkness, the room as cool as possible, and I don't want to hear the fan."
    yes: ["Does the speaker want it dark?"]
    no: ["Does the speaker want loud music?"]
    choices: [["Choose the temperature.", "16", degrees], ["Choose the light.", "off", light], ["Choose the fan setting.", silent, fan]]
  - state: "Friends are over for dancing! Disco lights, twenty degrees, and the fan at full blast."
    yes: ["Are there guests?"]
    no: ["Is the speaker alone?"]
    choices: [["What temperature is wanted?", "20", degrees], ["What lighting is wanted?", party, light], ["What fan speed is wanted?", turbo, fan]]
  - state: "The cheapest ticket you have. I love watching the clouds, and I eat no animal products at all."
    yes: ["Is the traveller trying to save money?"]
    no: ["Does the traveller eat meat?"]
    choices: [["Which seat suits the traveller?", window, seat], ["Which cabin?", economy, cabin], ["Which meal?", vegan, meal]]
  - state: "Money is no object, book the very top cabin. I get up a lot so put me by the corridor. I'm coeliac, so no wheat."
    yes: ["Does the traveller have a dietary need?"]
    no: ["Is the traveller on a tight budget?"]
    choices: [["Choose the seat.", aisle, seat], ["Choose the cabin.", first, cabin], ["Choose the meal.", gluten-free, meal]]
  - state: "Shift my dentist visit from Tuesday to Thursday at ten."
    yes: ["Does the user mention a day of the week?"]
    no: ["Does the user want to cancel altogether?"]
    choices: [["Which tool should the assistant call?", calendar, tool]]
  - state: "what's 17% of 2,340"
    yes: ["Is this a maths question?"]
    no: ["Is this a greeting?"]
    choices: [["Which tool is needed?", calculator, tool]]
    scores: [["How formal is the wording?", 0, formality]]
  - state: "How do I get from here to the central station on foot?"
    yes: ["Does the user want directions?"]
    no: ["Is the user driving?"]
    choices: [["Pick the tool for this request.", maps, tool]]
    scores: [["How formal is the question?", 1, formality]]
  - state: "Tell me when the eggs have had seven minutes."
    yes: ["Is the user cooking?"]
    no: ["Does the user ask about the weather?"]
    choices: [["Which tool applies?", timer, tool], ["Where is the user likely to be?", kitchen, room]]
  - state: {company: "a bank", staff: 12000, needs: ["audit log", "SSO"]}
    yes: ["Is this a large organisation?"]
    no: ["Is this a hobbyist?"]
    choices: [["Which plan should we offer?", p3, plan]]
  - state: "I'm a student and only want to play around with it by myself, without paying."
    yes: ["Is the writer a student?"]
    no: ["Is the writer willing to pay?"]
    choices: [["Which plan fits?", p1, plan]]
  - state: "This is my cashmere jumper, please be careful with it."
    yes: ["Is the item delicate?"]
    no: ["Is the item a pair of shoes?"]
    choices: [["Which programme should run?", c30, wash]]
  - state: "The whole family has had a stomach bug and I want every germ in this bedding dead."
    yes: ["Has someone been ill?"]
    no: ["Is the user in a hurry to go out?"]
    choices: [["Choose the washing programme.", c90, wash]]
  - state: "Show how sales changed month by month, in black and white, as a vector image."
    yes: ["Is the data about time?"]
    no: ["Does the user want bright colours?"]
    choices: [["Choose the chart.", line, chart], ["Choose the palette.", grayscale, palette], ["Choose the format.", svg, format]]
  - state: "Each party's slice of the vote as a circle, in sea blues, in a document I can print."
    yes: ["Is this about an election?"]
    no: ["Does the user want an animation?"]
    choices: [["Which chart type is wanted?", pie, chart], ["Which palette is wanted?", ocean, palette], ["Which file format is wanted?", pdf, format]]
  - state: "I've got an hour at the pool and want to go all out."
    yes: ["Does the user want a hard session?"]
    no: ["Is the user staying at home?"]
    choices: [["Which workout fits?", swimming, workout], ["How many minutes?", "60", minutes], ["Which effort level?", intense, effort]]
  - state: "A quarter of an hour of gentle stretching and breathing on my mat."
    yes: ["Does the user want something calm?"]
    no: ["Does the user want to lift weights?"]
    choices: [["Choose the workout.", yoga, workout], ["Choose the minutes.", "15", minutes], ["Choose the effort.", light, effort]]
  - state: "Crispy and as flat as paper, and not spicy at all, the kids can't stand chilli."
    yes: ["Are children eating?"]
    no: ["Does the customer want it spicy?"]
    choices: [["Choose the crust.", thin, crust], ["Choose the heat.", mild, heat]]
  - state: "Cheese inside the edge of the pizza, and make it so fiery that I cry."
    yes: ["Is this a food order?"]
    no: ["Is the customer avoiding cheese?"]
    choices: [["Which crust does the customer want?", stuffed, crust], ["Which heat level does the customer want?", extra-hot, heat]]
  - state: "Since the release every request returns an error, and last night's orders have vanished from the database."
    yes: ["Was data lost?"]
    no: ["Is this a feature request?"]
    scores: [["How severe is the bug?", 3, severity], ["How soon must someone look?", 2, urgency]]
  - state: "The logo on the About page is two pixels off centre."
    yes: ["Is this a visual problem?"]
    no: ["Is this a security problem?"]
    scores: [["How severe is the bug?", 0, severity], ["How urgent is a fix?", 0, urgency]]
  - state: "The keyboard shortcut for saving does nothing, but the Save button still works."
    yes: ["Is there a workaround?"]
    no: ["Does the program crash?"]
    scores: [["Rate the severity.", 1, severity]]
  - state: "Export fails for every user and there is no other way to get reports out. The rest of the app is fine."
    yes: ["Are all users affected?"]
    no: ["Is the whole app down?"]
    scores: [["Rate the severity of the fault.", 2, severity]]
  - state: "Dear Sir or Madam, I write further to your letter of 3 March concerning clause 12 of the agreement."
    yes: ["Does the writer refer to an earlier letter?"]
    no: ["Does the text use slang?"]
    choices: [["Which department should read it?", legal, department]]
    scores: [["How formal is the text?", 2, formality]]
  - state: "lol dude that was sooo sick, cya l8r"
    yes: ["Does the text use slang?"]
    no: ["Is this a legal notice?"]
    scores: [["How formal is the text?", 0, formality]]
  - state: "My father has crushing chest pain, is sweating and can hardly breathe."
    yes: ["Should an ambulance be called?"]
    no: ["Can this wait until next week?"]
    scores: [["How dangerous is the situation?", 2, danger]]
  - state: "I have a small paper cut on my thumb. It has already stopped bleeding."
    yes: ["Is the injury minor?"]
    no: ["Is it still bleeding?"]
    scores: [["How dangerous is this?", 0, danger]]
  - state: "I got the job!!! I can't stop smiling, this is the best day of my life."
    yes: ["Is this good news?"]
    no: ["Was the writer rejected?"]
    scores: [["How does the writer feel?", 3, mood]]
  - state: "I have cried all week. Everything I cared about is gone."
    yes: ["Is the writer sad?"]
    no: ["Is the writer joking?"]
    scores: [["What is the writer's mood?", 0, mood]]
  - state: "A quiet Sunday with tea and a crossword. Can't complain."
    yes: ["Is it the weekend?"]
    no: ["Is the writer angry?"]
    scores: [["What is the writer's mood?", 2, mood]]
  - state: "It hops across the outback with its young in a pouch."
    yes: ["Is this about an animal?"]
    no: ["Does it live in the sea?"]
    choices: [["Which animal is it?", kangaroo, animal], ["Which country is this?", Australia, country]]
  - state: "It has eight arms, squirts ink and can squeeze through a bottle neck."
    yes: ["Does it live in water?"]
    no: ["Can it fly?"]
    choices: [["Which animal is described?", octopus, animal]]
  - state: "We rode a humped animal over the dunes to see the pyramids at Giza."
    yes: ["Is the writer describing a trip?"]
    no: ["Was it snowing?"]
    choices: [["What did they ride?", camel, animal], ["Which country were they in?", Egypt, country]]
  - state: "We ate sushi in Kyoto and took the bullet train past the snowy volcano."
    yes: ["Did they travel by rail?"]
    no: ["Did they eat pizza?"]
    choices: [["Which country did they visit?", Japan, country]]
  - state: "She whispered while returning three overdue books at the desk."
    yes: ["Were the books late?"]
    no: ["Was she shouting?"]
    choices: [["Where is she?", library, room]]
  - state: "From Cusco we hiked four days to Machu Picchu."
    yes: ["Did they walk?"]
    no: ["Did it take a single afternoon?"]
    choices: [["Name the country.", Peru, country]]
  - state: "It hunts mice at night, turns its head almost right round and hoots."
    yes: ["Is it a bird?"]
    no: ["Is it a plant eater?"]
    choices: [["Name the animal.", owl, animal]]
  - state: "CONGRATULATIONS! You have won a million. Click here and enter your card number to claim it."
    yes: ["Is this a scam?", "Does it ask for payment details?"]
    no: ["Is this from a close friend?", "Is it safe to follow the instructions?"]
  - state: {premise: "All the shops in the village close at five.", claim: "The village bakery is open at eight in the evening."}
    yes: ["Does the claim contradict the premise?"]
    no: ["Does the claim follow from the premise?"]
  - state: ["The meeting was put off until Monday.", "They postponed the meeting to Monday."]
    yes: ["Do the two sentences mean the same?"]
    no: ["Do the sentences name different days?"]
