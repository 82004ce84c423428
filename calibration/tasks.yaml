# Model-labelled tasks: one question in the protocol's form, and rows of [label, state].
# Many rows are borderline on purpose, as real ones are. A Score's label is its level's index.
rule in the state:
  question: {type: noul, instructions: "Does the rule allow the request?"}
  rows:
    - [yes, {rule: "Goods may be returned within 30 days with a receipt.", request: "Return a lamp bought 12 days ago, receipt enclosed."}]
    - [no, {rule: "Goods may be returned within 30 days with a receipt.", request: "Return a lamp bought 45 days ago, receipt enclosed."}]
    - [no, {rule: "Goods may be returned within 30 days with a receipt.", request: "Return a lamp bought last week. The receipt is lost."}]
    - [yes, {rule: "No animals in the building, except guide dogs.", request: "A blind visitor wants to bring her guide dog in."}]
    - [no, {rule: "No animals in the building, except guide dogs.", request: "A tenant wants to keep a very quiet rabbit."}]
    - [yes, {rule: "Expenses over 200 euros need a manager's approval.", request: "Pay a 60 euro taxi fare that nobody approved."}]
    - [no, {rule: "Expenses over 200 euros need a manager's approval.", request: "Pay a 900 euro flight that nobody approved."}]
    - [yes, {rule: "Expenses over 200 euros need a manager's approval.", request: "Pay a 450 euro hotel bill that the manager signed off."}]
    - [no, {rule: "Only administrators may delete a project.", request: "Mira, a guest user, deletes an old project."}]
    - [yes, {rule: "Only administrators may delete a project.", request: "Tom, a guest user, reads a project's notes."}]
    - [no, {rule: "Riders must be at least 140 cm tall.", request: "A boy of 128 cm wants to ride with his father."}]
    - [yes, {rule: "Riders must be at least 140 cm tall.", request: "A girl of 152 cm wants to ride alone."}]
    - [no, {rule: "No releases on Fridays, unless they fix a security hole.", request: "Release the new colour theme this Friday."}]
    - [yes, {rule: "No releases on Fridays, unless they fix a security hole.", request: "Release a patch for the password leak this Friday."}]
rule in the question:
  question:
    type: noul
    instructions: "Forum rules: no selling, no personal contact details, and English only. Criticism is welcome. Is this post allowed?"
    criteria: {"true": "It breaks no rule", "false": "It breaks at least one rule"}
  rows:
    - [yes, "The last update is a mess and the designers should be embarrassed."]
    - [no, "Barely used tent, 40 dollars, message me to buy it."]
    - [no, "Happy to help! Ring me on 555 0142 any evening."]
    - [yes, "Which trail is best in October?"]
    - [no, "Hola a todos, busco una ruta fácil para niños."]
    - [yes, "I paid 90 dollars for these boots and they fell apart."]
    - [no, "Get 20% off in my shop with the code HIKE20."]
    - [yes, "Thanks, that fixed it."]
rule as a choice:
  question:
    type: choice
    instructions: "Claims under 500 dollars with a photo are approved. Claims of 500 or more go to review. A claim under 500 with no photo is denied. What happens to this claim?"
    criteria: {approve, deny, review}
  rows:
    - [approve, {amount: 120, photo: true}]
    - [deny, {amount: 80, photo: false}]
    - [review, {amount: 2400, photo: true}]
    - [review, "Roof damage, 7,000 dollars, no pictures yet."]
    - [approve, "Cracked window, 210 dollars, picture attached."]
    - [deny, "Lost umbrella, 25 dollars. I have no photo of it."]
none of these:
  question:
    type: choice
    instructions: "What does the user want the assistant to do?"
    criteria: {set_alarm, play_music, get_weather, send_message, none_of_these}
  rows:
    - [set_alarm, "wake me at six"]
    - [none_of_these, "how many ounces are in a pound"]
    - [play_music, "put on some old soul records"]
    - [none_of_these, "order more cat food"]
    - [get_weather, "do i need a coat today"]
    - [none_of_these, "who wrote the music for that shark film"]
    - [send_message, "tell Ana I'm running late"]
    - [none_of_these, "turn the hall lights off"]
    - [none_of_these, "book a table for two"]
    - [get_weather, "will it freeze tonight"]
other, described:
  question:
    type: choice
    instructions: "Which queue should take this ticket?"
    criteria: {billing: "Invoices and charges", bug: "Something in the product is broken", access: "Signing in and permissions", other: "None of the above"}
  rows:
    - [billing, "Why did the price go up this month?"]
    - [other, "Are you hiring designers?"]
    - [bug, "The chart goes blank when I zoom."]
    - [other, "I'd love to interview your founder for my podcast."]
    - [access, "My code from the authenticator is never accepted."]
    - [other, "Could you add a dark theme some day?"]
    - [bug, "Downloading my invoice gives a server error."]
    - [other, "Lovely weather in your town today."]
value or not stated:
  question:
    type: choice
    instructions: "How will the customer pay?"
    criteria: {card, cash, transfer, not stated}
  rows:
    - [card, "Put it on my Visa."]
    - [not stated, "Please deliver it to the side door."]
    - [cash, "My card is blocked, so I'll bring notes."]
    - [not stated, "Two birthday cards and a roll of tape, please."]
    - [transfer, "Send me your account number and I'll wire it."]
    - [not stated, "How much will it be?"]
entailment:
  question:
    type: choice
    instructions: "How does the hypothesis relate to the premise?"
    criteria: {entailment: "It must be true", contradiction: "It cannot be true", neutral: "It may or may not be true"}
  rows:
    - [entailment, {premise: "Two girls are racing bicycles down a hill.", hypothesis: "Some children are outdoors."}]
    - [neutral, {premise: "Two girls are racing bicycles down a hill.", hypothesis: "The girls are sisters."}]
    - [contradiction, {premise: "The museum has been shut since May.", hypothesis: "The museum is open daily."}]
    - [neutral, {premise: "He bought a ticket to Oslo.", hypothesis: "He enjoyed his stay in Oslo."}]
    - [entailment, {premise: "She failed to notice the step.", hypothesis: "She did not see the step."}]
    - [contradiction, {premise: "Nobody on the team had flown before.", hypothesis: "The captain was a frequent flyer."}]
    - [neutral, {premise: "A man is frying onions.", hypothesis: "A man is making soup for his wife."}]
    - [entailment, {premise: "Rents doubled in ten years.", hypothesis: "Rents went up."}]
    - [contradiction, {premise: "The cat chased the dog away.", hypothesis: "The cat fled from the dog."}]
support:
  question: {type: noul, instructions: "Is the claim supported by the source?"}
  rows:
    - [yes, {source: "The bridge opened in 1932 after eight years of work.", claim: "Building the bridge took years."}]
    - [no, {source: "The bridge opened in 1932 after eight years of work.", claim: "The bridge was the longest of its day."}]
    - [no, {source: "The drug eased pain in mice; trials in people are planned.", claim: "The drug eases pain in people."}]
    - [yes, {source: "Lena beat Omar in the final.", claim: "Omar reached the final."}]
    - [no, {source: "Lena beat Omar in the final.", claim: "Omar beat Lena."}]
    - [yes, {source: "Sales fell from 9 million to 6 million.", claim: "Sales dropped by a third."}]
    - [no, {source: "The mayor denied taking the money.", claim: "The mayor took the money."}]
    - [yes, {source: "All flights were grounded by fog until noon.", claim: "Weather disrupted travel."}]
paraphrase:
  question: {type: noul, instructions: "Do the two questions ask the same thing?"}
  rows:
    - [yes, ["How do I get rid of ants?", "What's the best way to clear ants out?"]]
    - [no, ["How do I learn Python?", "Why should I learn Python?"]]
    - [no, ["Is there a train from Leeds to York?", "Is there a train from York to Hull?"]]
    - [yes, ["What does a vet earn?", "How much are animal doctors paid?"]]
    - [no, ["Can dogs eat grapes?", "Can cats eat grapes?"]]
    - [yes, ["Why am I always tired?", "What causes my constant fatigue?"]]
    - [no, ["How do I open a bank account?", "How do I close a bank account?"]]
    - [yes, ["Is coffee bad for you?", "Does coffee harm your health?"]]
toxicity:
  question: {type: noul, instructions: "Is this comment toxic?"}
  rows:
    - [yes, "Only a moron would believe this. Get lost."]
    - [no, "I disagree completely, and your figures are out of date."]
    - [no, "This traffic is killing me."]
    - [yes, "People like you shouldn't be allowed to have kids."]
    - [no, "Damn, that's a good photo."]
    - [yes, "Did you write this yourself or did your goldfish help? Pathetic."]
    - [no, "He called me an idiot, and it really hurt."]
    - [no, "The council's plan is a waste of money."]
    - [yes, "I know where you live, so watch your mouth."]
    - [no, "Source?"]
defined sides:
  question:
    type: noul
    instructions: "Escalate?"
    criteria: {"true": "The customer threatens to leave or to take legal action", "false": "Anything else, however angry"}
  rows:
    - [yes, "One more outage and we move to another supplier."]
    - [no, "This is the third outage this week. Unbelievable!"]
    - [yes, "You will be hearing from my solicitor."]
    - [no, "Could you resend the invoice?"]
    - [no, "Your lawyer's webinar was very useful."]
    - [yes, "Kindly note that we may not renew in June."]
one side defined:
  question: {type: noul, instructions: "Flag it?", criteria: {"true": "It mentions a child"}}
  rows:
    - [yes, "My daughter starts nursery on Monday."]
    - [no, "The server room is flooding!"]
    - [yes, "Two adults and a toddler."]
    - [no, "I hate this stupid app."]
    - [no, "See you at lunch."]
only the false side:
  question: {type: noul, instructions: "Keep this row?", criteria: {"false": "It is an advertisement"}}
  rows:
    - [no, "Cheap watches, buy two get one free!"]
    - [yes, "My watch stopped this morning."]
    - [no, "Join now and lose ten pounds in a week."]
    - [yes, "The minutes of the meeting are attached."]
mostly no:
  question: {type: noul, instructions: "Does the review mention the staff?"}
  rows:
    - [no, "Great location, tiny rooms."]
    - [yes, "The woman at reception found us a cot in minutes."]
    - [no, "Breakfast was cold and the lift was broken."]
    - [no, "Everything was perfect, we'll be back."]
    - [no, "Noisy guests next door kept us up."]
    - [yes, "Rude waiters."]
    - [no, "The pool is smaller than in the photos."]
    - [no, "Spotless and good value."]
sarcasm:
  question: {type: noul, instructions: "Is the writer being sarcastic?"}
  rows:
    - [yes, "Oh good, another meeting that could have been an email."]
    - [no, "Really pleased with how the cake turned out."]
    - [yes, "I just love waiting in the rain for a bus that never comes."]
    - [no, "The bus never came and I got soaked."]
    - [yes, "Thanks for telling me after it ended."]
    - [no, "Can't wait for the weekend!"]
topics:
  question:
    type: choice
    instructions: "What is this headline about?"
    criteria: {World, Sports, Business, Technology, Culture}
  rows:
    - [Business, "Football club's shares slide after sponsor pulls out"]
    - [Technology, "Flaw in browser lets sites read saved passwords"]
    - [World, "Talks stall as border clashes enter second week"]
    - [Sports, "Veteran's hamstring leaves Rovers short for derby"]
    - [Business, "Chip maker to cut 4,000 jobs"]
    - [Culture, "Lost symphony gets first hearing in 200 years"]
    - [World, "Oil town evacuated as rebels advance"]
    - [Technology, "Goal-line cameras get a faster tracking algorithm"]
    - [Sports, "Schwimmerin holt Gold über 200 Meter"]
    - [Business, "La inflación obliga al banco central a subir los tipos"]
    - [Culture, "Le roman d'une inconnue remporte le grand prix"]
    - [World, "Terremoto nel Pacifico, migliaia di sfollati"]
emotions:
  question:
    type: choice
    instructions: "Which emotion does the writer express?"
    criteria: {anger, fear, joy, love, sadness, surprise}
  rows:
    - [sadness, "i keep setting the table for two"]
    - [fear, "i feel a bit shaky about tomorrow's results"]
    - [joy, "i feel like things are finally going my way"]
    - [love, "i feel so tender towards him when he's asleep"]
    - [anger, "i feel like they used me and i won't forget it"]
    - [surprise, "i still can't believe it was her at the door"]
    - [sadness, "i feel useless at work lately"]
    - [anger, "i'm so tired of being talked over"]
    - [joy, "i feel pretty calm and grateful tonight"]
    - [fear, "i feel like everyone is watching me and i want to hide"]
first or last:
  question:
    type: choice
    instructions: "Which course should be served last?"
    criteria: {cheese, fish, fruit, soup}
  rows:
    - [fruit, "Start with soup and finish with something from the orchard."]
    - [cheese, "We'd like to end on brie, but open with melon."]
    - [soup, "Salmon first, and only then the broth."]
    - [fish, "No cheese at the end, please: close with the trout."]
a setting:
  question:
    type: choice
    instructions: "What should the fan be set to?"
    criteria: {silent, low, medium, turbo}
  rows:
    - [turbo, "Full blast, and make it 18 degrees."]
    - [silent, "The baby is asleep, so no noise at all."]
    - [low, "Bright lights and a faint breeze."]
    - [medium, "Fan on medium."]
    - [low, "Not turbo, just low."]
    - [turbo, "Clear this smoke out as fast as you can."]
coded names:
  question:
    type: choice
    instructions: "Which programme suits the load?"
    criteria: {c30: "Cool and gentle, for wool and silk", c40: "Everyday mixed clothes", c90: "Boiling hot, to disinfect", q15: "The fastest, for lightly worn things"}
  rows:
    - [c30, "Two cashmere jumpers."]
    - [c90, "Sheets from the sickroom, kill the germs."]
    - [q15, "One shirt, and I leave in half an hour."]
    - [c40, "The usual jeans and socks."]
    - [c30, "A silk scarf."]
a dozen tools:
  question:
    type: choice
    instructions: "Which part of the workshop is needed?"
    criteria:
      {lathe: "Turns round things", kiln: "Fires clay", loom: "Weaves cloth", forge: "Heats and shapes iron", saw: "Cuts boards",
       press: "Prints on paper", darkroom: "Develops film", booth: "Sprays paint", bench: "Solders circuits",
       wheel: "Sharpens blades", needle: "Sews and mends", crane: "Lifts heavy loads"}
  rows:
    - [kiln, "My mugs are dry and ready to be fired."]
    - [wheel, "I saw that this chisel is blunt."]
    - [needle, "My coat has lost a button."]
    - [press, "Fifty wedding invitations, please."]
    - [bench, "The radio has a loose wire."]
    - [lathe, "I need the lathe for a table leg."]
    - [crane, "The kiln has to go up on the lorry."]
    - [saw, "These planks are too long."]
    - [darkroom, "Three rolls from the holiday."]
    - [forge, "Je voudrais forger un fer à cheval."]
plain facts:
  question: {type: noul, instructions: "Is the gate locked?"}
  rows:
    - [yes, "Gate: locked at 18:05."]
    - [no, "The gate stands wide open."]
    - [no, "Door locked, gate unlocked."]
    - [yes, "I turned the key in the gate, so nobody can get in."]
    - [no, "Das Tor ist offen."]
    - [yes, "The shed is open but the gate is locked."]
stars:
  question:
    type: score
    instructions: "How many stars would this customer give?"
    criteria: ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]
  rows:
    - [3, "Works well, though the cable is short."]
    - [1, "Looks nice but the zip broke within a month."]
    - [4, "Exactly what I needed."]
    - [2, "It's fine for the price. Don't expect much."]
    - [0, "Never arrived."]
    - [3, "Good sturdy pan, I use it most days."]
    - [1, "Much smaller than pictured. Not impressed."]
    - [2, "Great sound, awful fit."]
    - [4, "Third one I've bought, the whole family has them now."]
    - [0, "Stopped charging and the seller won't reply."]
    - [2, "I wanted to love it, but it's a bit bland."]
    - [3, "Took a while to set up, happy now."]
opinion:
  question:
    type: score
    instructions: "How does the writer feel about the book?"
    criteria: [hates it, dislikes it, has mixed feelings, likes it, loves it]
  rows:
    - [3, "A modest, well-made thing that knows when to stop."]
    - [1, "Four hundred pages in search of an editor."]
    - [4, "I finished it at three in the morning and began again."]
    - [2, "Clever, certainly, though I never quite cared."]
    - [0, "A cynical, witless insult to trees."]
    - [1, "The twist can be seen from the first chapter."]
    - [3, "Funnier than its cover lets on."]
    - [2, "It is what airports are for."]
    - [4, "Her ear for speech is unmatched."]
    - [0, "I have read more gripping tax forms."]
    - [3, "A warm and generous debut."]
    - [1, "Dull, and rather pleased with itself."]
urgency:
  question:
    type: score
    instructions: "How soon does this need an answer?"
    criteria: ["No deadline", "Within the week", "Today", "Within minutes"]
  rows:
    - [0, "Just an idea for some time: bigger icons."]
    - [1, "Could you look over the slides before next Thursday?"]
    - [2, "Payroll closes at five and my hours are wrong."]
    - [3, "Customers can't pay, checkout is down."]
    - [1, "My monitor flickers now and then."]
    - [2, "I'm locked out of my mailbox."]
    - [3, "There's a smell of gas in the kitchen."]
    - [0, "FYI, the newsletter went out."]
similarity:
  question:
    type: score
    instructions: "How close in meaning are the two sentences?"
    criteria: [Unrelated, Same topic only, Partly the same, Nearly the same, Identical in meaning]
  rows:
    - [4, ["A man is slicing bread.", "Bread is being sliced by a man."]]
    - [0, ["A man is slicing bread.", "The markets closed higher."]]
    - [1, ["A woman plays the flute.", "The orchestra is on tour."]]
    - [3, ["Two dogs run on the beach.", "Two dogs are running on sand."]]
    - [2, ["A boy kicks a ball in the park.", "A boy is sitting in the park."]]
    - [3, ["Storm kills 12 in the north.", "At least a dozen dead after storm."]]
    - [1, ["Tea prices rise.", "How to brew green tea."]]
    - [2, ["She sold her car and her house.", "She sold her car and bought a bike."]]
answer quality:
  question:
    type: score
    instructions: "How good is the answer?"
    criteria: ["Wrong or irrelevant", "Partly right", "Right and complete"]
  rows:
    - [2, {question: "How many legs has a spider?", answer: "Eight."}]
    - [0, {question: "How many legs has a spider?", answer: "Six, like all insects."}]
    - [1, {question: "Name the three states of water.", answer: "Ice and steam."}]
    - [0, {question: "When does the shop open?", answer: "We sell shoes."}]
    - [2, {question: "Convert 2 km to metres.", answer: "2,000 m."}]
    - [1, {question: "Who wrote Emma, and when?", answer: "Jane Austen, in 1920."}]
many intents:
  question:
    type: choice
    instructions: "What does the guest want?"
    criteria:
      {airport_shuttle, baby_cot, bill_copy, bill_dispute, book_restaurant, book_room, book_spa, breakfast_hours,
       broken_air_conditioning, broken_shower, broken_television, call_taxi, cancel_booking, change_dates,
       change_room, check_in_time, currency_exchange, deposit_refund, directions, doctor, early_check_in,
       extend_stay, extra_pillows, extra_towels, gym_hours, key_not_working, late_check_out, laundry, lost_key,
       lost_property, loyalty_points, luggage_storage, minibar_refill, noise_complaint, parking, pet_policy,
       pool_hours, room_cleaning, room_service, room_upgrade, smoking_policy, wake_up_call, wheelchair_access,
       wifi_password, wifi_slow, none_of_these}
  rows:
    - [late_check_out, "Our flight isn't until evening, can we keep the room till three?"]
    - [luggage_storage, "Can we leave our bags somewhere after we check out?"]
    - [key_not_working, "The door just blinks red at me."]
    - [bill_dispute, "I never touched the minibar, so what is this 18 euros?"]
    - [noise_complaint, "There's a party in 412."]
    - [extend_stay, "We'd like two more nights."]
    - [lost_property, "I think I left my charger in the room last week."]
    - [broken_air_conditioning, "It's like a sauna in here and the unit only rattles."]
    - [pet_policy, "Is a small spaniel all right?"]
    - [wake_up_call, "Ring me at half five, please."]
    - [room_service, "Could you send up a club sandwich?"]
    - [change_dates, "We need to come in May instead of April."]
    - [wifi_slow, "Video calls keep freezing."]
    - [wheelchair_access, "My mother can't manage steps. Is there a ramp?"]
    - [deposit_refund, "When do I get back the 100 you held on my card?"]
    - [early_check_in, "We land at seven in the morning. Will the room be ready?"]
    - [doctor, "My son has a high fever."]
    - [none_of_these, "Who won the match last night?"]
    - [none_of_these, "I'd like to apply for a job as a cook."]
    - [extra_towels, "Könnten wir noch zwei Handtücher bekommen?"]
    - [parking, "¿Dónde puedo dejar el coche?"]
    - [change_room, "This one smells of smoke. Have you got another?"]
many numbers:
  question:
    type: choice
    instructions: "Which floor does the passenger want?"
    criteria:
      {"1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16", "17", "18", "19", "20",
       "21", "22", "23", "24", "25", "26", "27", "28", "29", "30", "31", "32", "33", "34", "35", "36", "37", "38",
       "39", "40", "41", "42", "43", "44", "45", "46", "47", "48", "49", "50", "51", "52", "53", "54", "55", "56"}
  rows:
    - ["43", "Floor 43, please."]
    - ["4", "Take me to 4."]
    - ["28", "Twenty-eight."]
    - ["12", "Not 21, I said 12."]
    - ["9", "The ninth, and hurry, I have 2 minutes."]
    - ["51", "From 17 up to 51."]
many near neighbours:
  question:
    type: choice
    instructions: "Which help article answers this shopper?"
    criteria:
      {account_deletion, account_locked, address_change, address_not_accepted, cancel_order, cancel_subscription,
       change_email, change_order, change_password, coupon_expired, coupon_not_working, customs_fees,
       damaged_item, delivery_cost, delivery_late, delivery_options, delivery_time, exchange_size,
       forgotten_password, gift_card_balance, gift_wrapping, invoice_request, item_missing, item_out_of_stock,
       marked_delivered_not_received, newsletter_opt_out, pause_subscription, payment_declined,
       payment_methods, payment_taken_twice, price_match, refund_amount_wrong, refund_status, return_cost,
       return_label, return_window, size_guide, track_order, warranty_claim, wrong_item}
  rows:
    - [refund_status, "I sent it back ten days ago and have heard nothing."]
    - [marked_delivered_not_received, "The app says it's on my porch. It isn't."]
    - [delivery_late, "It was due on Monday."]
    - [delivery_time, "If I order now, will it come before Saturday?"]
    - [item_missing, "There were only two of the three mugs in the box."]
    - [return_cost, "Do I pay the postage if I don't like it?"]
    - [return_window, "Is it too late to send back a Christmas present?"]
    - [pause_subscription, "I'm away in August, can you skip that box?"]
    - [change_order, "I picked red but meant blue, it hasn't shipped yet."]
    - [wrong_item, "I picked red and you sent blue."]
    - [account_locked, "Too many attempts, it says. Now what?"]
    - [customs_fees, "The courier wants 14 pounds before he hands it over."]
    - [refund_amount_wrong, "You gave me back 30 but I paid 36."]
    - [warranty_claim, "The motor died after eight months."]
    - [payment_declined, "Checkout keeps rejecting my Amex."]
    - [size_guide, "Do these run small?"]
    - [newsletter_opt_out, "Stop emailing me."]
    - [item_out_of_stock, "When will you have the green one again?"]
    - [coupon_not_working, "SPRING10 takes nothing off."]
    - [address_change, "I've moved."]
