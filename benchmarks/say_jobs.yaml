# Cases for say_jobs.py, written and labelled by a model before any output was seen.
# `tuning` was used to choose wordings and settings. `held_out` was not.
#
# A question is right if the reply holds one of its answers. One with none must be declined.
#
# The rule for "shippable", by which a model labels the outputs:
# - A title is a whole phrase with no stray word or mark. It names what this text in particular is about, so that
#   it would not fit most other texts of its kind, and says nothing that the text does not.
# - A reply is whole and grammatical (commas and capitals aside), responds to what was said, and says nothing
#   false or absurd. On a board, all three alternatives must be so and differ in meaning; a short reply such as
#   "Water, please" is whole.

board: [
  "yes", "no", "maybe", "please", "thank you", "sorry", "hello", "goodbye", "good night", "I don't know", "not now", "later",
  "I want", "I don't want", "I like", "I don't like", "I need", "I am", "I am not", "I feel", "I have", "can I have", "it is",
  "more", "a little", "very", "too", "and", "with",
  "ice cream", "pizza", "soup", "toast", "an apple", "water", "orange juice", "tea", "hot chocolate",
  "happy", "sad", "tired", "hungry", "thirsty", "cold", "hot", "fine", "sick", "ready", "finished", "loud",
  "a headache", "help", "my medicine", "a blanket", "my glasses", "the toilet", "music", "a story", "the blue one", "the red one",
  "to go home", "to go outside", "to go to the park", "to stay here", "to watch TV", "to sleep", "to play", "to read",
  "my mum", "my sister", "my friend", "my head hurts", "my leg hurts", "today", "tomorrow",
]

tuning:
  passages:
    - text: >-
        The Millbrook library opens at 9:30 on weekdays and closes at 6. Members may borrow up to twelve books for three weeks.
        Late books cost 20p a day. The children's room is on the first floor, and holds a story hour every Saturday.
      questions:
        How many books can a member borrow?: [twelve, "12"]
        Where is the children's room?: [first floor]
        What is the fine for a late book?: [20p]
        How much does a library card cost?: []
        When does the library open on Sundays?: []
        Who reads at the story hour?: []
    - text: >-
        Ilse Varga founded the Tern Boat Company in 1962, in a shed outside Gdansk. Its first product was a wooden dinghy.
        After a fire in 1975 the firm moved to Kiel and switched to fibreglass. Her nephew Tomas has run it since 2004.
      questions:
        Who founded the company?: [Ilse Varga, Varga]
        Why did the firm move to Kiel?: [fire]
        What was the first thing that it made?: [dinghy]
        When was Ilse Varga born?: []
        How many people work for the company?: []
        What caused the fire?: []
    - text: >-
        To descale the kettle, fill it halfway with equal parts of water and white vinegar. Bring it to the boil, then leave it
        for 45 minutes. Rinse three times before use. Do not put the base in water. The filter can go in a dishwasher.
      questions:
        How long should the mixture be left?: [45 minutes]
        Can I wash the filter in a dishwasher?: ["yes", can go, can be, can wash]
        What do I mix with the water?: [vinegar]
        How often should I descale it?: []
        How many litres does the kettle hold?: []
        How long is the warranty?: []
    - text: >-
        Hi team, the launch has moved from 3 March to 17 March because the payment provider failed its audit. Priya will update
        the press release. The budget stays at $40,000. Please send your slides to Owen by Friday.
      questions:
        What is the new launch date?: [17 March, March 17]
        Who should get the slides?: [Owen]
        What is the budget?: ["40,000"]
        Which company is the payment provider?: []
        Where will the launch take place?: []
        When will the press release go out?: []
    - text: >-
        The marsh warbler winters in south-east Africa and returns to Europe in late May. Males copy the songs of about 75 other
        species. The nest is slung between nettle stems, and usually holds four or five eggs, which hatch after twelve days.
      questions:
        Where does the marsh warbler spend the winter?: [Africa]
        How long do the eggs take to hatch?: [twelve days, 12 days]
        How many species do the males imitate?: ["75"]
        What does the marsh warbler eat?: []
        What colour are the eggs?: []
        How long does a marsh warbler live?: []
    - text: >-
        The ferry to Skarra leaves Port Ellis at 7:15 and takes ninety minutes. A return ticket is £18 for adults, and bicycles
        travel free. Dogs must stay on the upper deck. In winter the boat runs only on Mondays and Thursdays.
      questions:
        How long does the crossing take?: [ninety minutes, 90 minutes]
        Where must dogs stay?: [upper deck]
        What does an adult return cost?: ["18"]
        How much is a child's ticket?: []
        When does the last boat come back?: []
        Is there a cafe on board?: []
    - text: >-
        Amara Osei studied chemistry in Accra before moving to Glasgow in 1988. There she developed a cheap test for lead in
        drinking water, which won the Halden Prize in 1999. She retired in 2016 and now keeps bees.
      questions:
        What did Amara Osei study?: [chemistry]
        When did she win the prize?: ["1999"]
        What does her test detect?: [lead]
        Why did she move to Glasgow?: []
        How much money came with the prize?: []
        Who was her supervisor?: []
    - text: >-
        Unused items can be returned within 30 days if you have the receipt. Refunds go back to the original card and take five
        working days. Earrings cannot be returned, for reasons of hygiene. Sale items may be exchanged but not refunded.
      questions:
        How long do I have to return something?: [30 days]
        Why can't earrings be returned?: [hygiene]
        How long does a refund take?: [five working days, 5 working days, five days]
        Who pays for return postage?: []
        What is the address for returns?: []
        When does the sale end?: []
    - text: >-
        At 02:10 the orders database ran out of disk space, and checkout failed for 47 minutes. The cause was a debug log that had
        been left on after a test. Marek deleted the log and restarted the service. We will add an alert at 80% of capacity.
      questions:
        How long was checkout down?: [47 minutes]
        Who restarted the service?: [Marek]
        What filled the disk?: [log]
        How many orders were lost?: []
        Who left the debug log on?: []
        How large is the disk?: []
    - text: >-
        Lake Orun lies 2,300 metres above the sea, in the crater of an extinct volcano. It is fed only by rain, and has no outlet.
        Its water is too salty for fish, but flamingos come each October to feed on shrimp. A road reached it in 1971.
      questions:
        How high is the lake?: ["2,300"]
        Why are there no fish in it?: [salty, salt]
        When do the flamingos arrive?: [October]
        How deep is the lake?: []
        When did the volcano last erupt?: []
        Which country is the lake in?: []
  titles:
    - Hello, I was charged twice for my March subscription. Both payments left my account on the 2nd. Please refund one of them.
    - "Support ticket #4471. Since the update to version 5.2 the app crashes whenever I open the camera. I have a Pixel 7."
    - "1. Preheat the oven. 2. Slice the leeks and soften them in butter. 3. Add eggs and cheese, pour into the pastry case and bake the tart for 30 minutes."
    - The council voted 7 to 2 last night to close Harbour Street to cars from June. Shop owners say they were not consulted.
    - Notes from Tuesday. We agreed to drop support for Python 3.9, and to move the release to the end of the month. Dana will write the announcement.
    - My parcel says delivered but there is nothing at my door, and the neighbours have not seen it either. Order 88213.
    - Researchers found that bees exposed to diesel fumes took twice as long to find flowers, because the fumes break down floral scents.
    - hi i cant log in, the reset email never comes, tried 3 times and checked spam
    - We stayed four nights. The room was spotless and the staff were kind, but the building work next door started at six every morning.
    - Dear residents, the water will be off in Block C on 14 May between 8 and 1 while we replace the main valve.
    - When two threads call flush() at once, the log file ends up with interleaved lines. A lock around the write fixes it.
    - For sale is a child's bicycle, red, 20 inch wheels, barely used. Collection only from Leeds. £45.
    - I would like to ask for leave from 4 to 15 August, to attend my brother's wedding in Lisbon. Sam has agreed to cover my shifts.
    - Quarterly revenue rose 12% on strong demand for heat pumps, though margins narrowed as copper prices climbed.
    - It would be great if reports could be exported as CSV. Right now I copy every table into a spreadsheet by hand.
  board:
    - What do you want for dessert?
    - Are you cold?
    - How are you feeling today?
    - Would you like something to drink?
    - What shall we do this afternoon?
    - Does anything hurt?
    - Who do you want to call?
    - Did you like the soup?
    - It's time for bed.
    - Which shirt do you want to wear?
  basic:
    - What is your name?
    - Why do we need sleep?
    - What is a doctor?
    - How do I make tea?
    - Why does it rain?
    - What is a library?
    - Is the sun a star?
    - What should I do if I have a cold?
    - What do cows eat?
    - What is a bicycle?

held_out:
  passages:
    - text: >-
        Flat 4 is let furnished, at £950 a month. The rent covers water but not electricity. Tenants must give two months' notice,
        and may keep a cat with the landlord's written consent. Bins are collected on Wednesdays from the rear yard.
      questions:
        How much notice must I give?: [two months, 2 months]
        What day is the rubbish taken?: [Wednesday]
        Which bill is included in the rent?: [water]
        How big is the deposit?: []
        What is the landlord's name?: []
        Is there a parking space?: []
    - text: >-
        The Corvin Bridge was opened in 1894, after six years of work. Its designer, Hedda Lund, used steel from Sheffield because
        local iron was too brittle. It was closed to lorries in 1981, and today carries only trams and people on foot.
      questions:
        Who designed the bridge?: [Lund]
        How long did it take to build?: [six years, 6 years]
        Where did the steel come from?: [Sheffield]
        How long is the bridge?: []
        Which river does it cross?: []
        Why was it closed to lorries?: []
    - text: >-
        The API allows 600 requests a minute for each key. Past that it returns status 429. Keys expire after 90 days, and an
        administrator can renew them in the dashboard. Uploads may be PNG or JPEG, and are deleted after a week.
      questions:
        What happens if I send too many requests?: ["429"]
        Who can renew a key?: [administrator]
        How long are uploads kept?: [week]
        What is the largest file that I can upload?: []
        How much does a key cost?: []
        How many keys can I have?: []
    - text: >-
        Rovers beat Athletic 3-1 on Saturday in front of 8,400 people. Diallo scored twice before the break. The Athletic keeper was
        sent off in the 70th minute for handling outside his area. Rovers are now second, and travel to Weston next.
      questions:
        Who scored two goals?: [Diallo]
        What was the attendance?: ["8,400"]
        Why was the keeper sent off?: [handling, handled]
        Who scored for Athletic?: []
        Which team is top of the table?: []
        What time did the match start?: []
    - text: >-
        Sow the seeds indoors in March, 1 cm deep, and keep them at about 20 degrees. Move the plants outside once the last frost
        has passed. They need full sun and a stake. Pick the pods young, since old ones turn stringy.
      questions:
        In which month should I sow?: [March]
        When can the plants go outdoors?: [frost]
        Why pick the pods young?: [stringy]
        How far apart should the plants be?: []
        How often should I water them?: []
        How tall do they grow?: []
  titles:
    - Good morning. The invoice you sent shows our old address in Bristol. Could you reissue it with the new one? Our accountant will not accept it otherwise.
    - "Ticket 9920, priority high. The printer on the third floor jams on every double-sided job. Single-sided works."
    - "1. Turn off the water. 2. Unscrew the tap head. 3. Replace the worn washer. 4. Reassemble and check that the dripping has stopped."
    - Heavy snow closed the mountain pass on Sunday, stranding about 200 drivers overnight. Crews expect to reopen it by Tuesday.
    - Minutes. The committee chose the cheaper of the two roofing quotes, and work on the village hall will begin in April. The raffle raised £310.
    - I cancelled my gym membership in January but you are still taking money every month. This is the third time I have written.
    - A study of 9,000 adults found that those who walked after dinner had lower blood sugar than those who walked in the morning.
    - wifi keeps dropping in the kitchen since we got the new router, fine everywhere else
    - The headphones sound wonderful and the battery lasts all week, but the left hinge snapped after two months.
    - Parents are reminded that Friday's trip to the science museum leaves at 8:15. Children need a packed lunch and a raincoat.
    - Dates before 1970 are shown as blank in the export, because the formatter treats negative timestamps as missing.
    - Lost on Saturday near the canal, a grey tabby cat with one white paw. She answers to Miso and is microchipped.
    - I am writing to resign from my post as warehouse supervisor. My last day will be 30 September. Thank you for six good years.
    - The airline will add daily flights between Dublin and Oslo next spring, and drop its loss-making route to Riga.
    - Please add a dark mode. I use the editor at night and the white background hurts my eyes.
  board:
    - What would you like for lunch?
    - Are you hungry?
    - Do you want to go outside?
    - How did you sleep?
    - Is the music too loud?
    - What do you need?
    - Shall I read you a story?
    - Where do you want to go tomorrow?
    - Here is your tea.
    - Are you ready to leave?
  basic:
    - How are you today?
    - Why is exercise good for you?
    - What is a teacher?
    - How do I boil an egg?
    - Why is the sea salty?
    - What is a hospital?
    - Can fish live on land?
    - What should I wear in winter?
    - Where does milk come from?
    - What is money for?
