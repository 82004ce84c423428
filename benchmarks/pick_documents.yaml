# Model-labelled e-mails and receipts, written before pick had run on any of them.
# A row is [text, the values in the order of the fields, and perhaps a locale]. Today is 2026-05-11.
receipts:
  fields:
    shop: {type: string}
    date: {type: string, format: date}
    total: {type: number, description: the amount paid}
    receipt_number: {type: string}
    items: {type: array, items: {type: string}, description: what was bought}
  rows:
    - ["Harbour Books\n2 March 2026\nReceipt R-20417\n\nTide tables  8.50\nBookmark  1.20\n\nTotal  9.70\nCash  10.00\nChange  0.30", [Harbour Books, 2026-03-02, 9.7, R-20417, [Tide tables, Bookmark]]]
    - ["Thank you for shopping at Fenwick Cycles.\n\nTouring frame $1,620.00\nSaddle $229.50\n\nAmount charged: $1,849.50", [Fenwick Cycles, null, 1849.5, null, [Touring frame, Saddle]]]
    - ["Bäckerei Sonnleitner\n17.04.2026\n\nRoggenbrot 4,20 €\nBrezel 1,10 €\n\nSumme 5,30 €\nBon-Nr. 8812", [Bäckerei Sonnleitner, 2026-04-17, 5.3, "8812", [Roggenbrot, Brezel]]]
    - ["CARD PAYMENT\n\n04/05/2026 13:02\nAMOUNT £36.00\n\nPlease keep this for your records.", [null, 2026-05-04, 36, null, null], en-GB]
    - ["Quincaillerie Morel\nTicket n° 55-031\n\nMarteau 14,90\nClous 3,45\n\nTotal TTC 18,35 €\nLe 9 février 2026", [Quincaillerie Morel, 2026-02-09, 18.35, 55-031, [Marteau, Clous]]]
    - ["Green Door Café\n\nFlat white 3.80\nLemon tart 4.60\nSoup 6.00\n\nSubtotal 14.40\nService 1.80\nTo pay 16.20", [Green Door Café, null, 16.2, null, [Flat white, Lemon tart, Soup]]]
    - ["Muebles Ortega\nFactura F26/118\nFecha: 21 de enero de 2026\n\nMesa de roble\n\nBase 1.020,30 €\nIVA 214,26 €\nTotal 1.234,56 €", [Muebles Ortega, 2026-01-21, 1234.56, F26/118, [Mesa de roble]]]
    - ["Your receipt from Pinewood Parking\n\nWe took $12.00 from your card on April 30, 2026.\n\nQuestions? Call 555 0164.", [Pinewood Parking, 2026-04-30, 12, null, null]]
    - ["みどり文具店\n2026年3月14日\n\nノート ¥320\n鉛筆 ¥110\n\n合計 ¥430", [みどり文具店, 2026-03-14, 430, null, [ノート, 鉛筆]]]
    - ["Receipt no. 000981\n\nCat litter 11.99\nFlea collar 7.49\nVoucher -2.00\n\nBalance paid 17.48\n2026-01-08", [null, 2026-01-08, 17.48, "000981", [Cat litter, Flea collar]]]
bookings:
  fields:
    name: {type: string, description: who is booking}
    day: {type: string, format: date, description: when they are coming}
    time: {type: string, format: time}
    guests: {type: integer}
    phone: {type: string}
  rows:
    - ["Hello,\n\nCould we have the garden room on 6 June at 7:30 pm? There will be fourteen of us.\n\nBest wishes,\nPriya Raman\n07700 900412", [Priya Raman, 2026-06-06, "19:30:00", 14, 07700 900412]]
    - ["Hi there\n\nWe loved our visit on 2 April. Is there room for 6 next Friday?\n\nThanks, Tobias Lund", [Tobias Lund, 2026-05-15, null, 6, null]]
    - ["Guten Tag,\n\nwir möchten am 23. Mai 2026 um 18 Uhr mit zwölf Personen kommen.\n\nViele Grüße\nAnke Brandt\nTel. 030 5550 1177", [Anke Brandt, 2026-05-23, "18:00:00", 12, 030 5550 1177]]
    - ["Dear team,\n\nI saw that you open at 11:00. We'd like to come tomorrow at 13:15.\n\nYou can reach me on +44 20 7946 0321.\n\nMarcus Oyelaran", [Marcus Oyelaran, 2026-05-12, "13:15:00", null, +44 20 7946 0321]]
    - ["Bonjour,\n\nAuriez-vous une table pour 4 personnes le 30 mai 2026 à 20h30 ?\n\nCordialement,\nÉlise Garnier", [Élise Garnier, 2026-05-30, "20:30:00", 4, null]]
    - ["Good morning,\n\nOur choir has forty-five members and would like lunch with you after the summer. The date is still open.\n\nRing me on 555 0198.\nWen Zhao, secretary", [Wen Zhao, null, null, 45, 555 0198]]
    - ["Please move our booking.\n\nIt was for 19 May, but we now need 26 May, still at 8pm and still 3 people.", [null, 2026-05-26, "20:00:00", 3, null]]
    - ["Hola:\n\nSeremos ocho el 13 de junio de 2026, hacia las 21:00.\n\nUn saludo,\nIñaki Sola\n612 555 019", [Iñaki Sola, 2026-06-13, "21:00:00", 8, 612 555 019]]
    - ["Hi,\n\nMy mother turns 80 on 07/04/2026, and I'd like to bring her that day at noon. We'll be 9.\n\nDana Whitfield", [Dana Whitfield, 2026-07-04, "12:00:00", 9, null], en-US]
    - ["Hello,\n\nDo you take bookings, or do people just turn up?\n\nThe menu at 29 pounds looks lovely.\n\nSam Achterberg", [Sam Achterberg, null, null, null, null]]
complaints:
  fields:
    order_number: {type: string}
    product: {type: string}
    amount: {type: number, description: the price paid}
    wants: {enum: [refund, replacement, repair]}
    has_photos: {type: boolean, description: whether photos are attached}
  rows:
    - ["Dear support,\n\nThe kettle from order A-77120 leaks at the handle. It cost £34.99 and I would like my money back.\n\nPhotos are attached.", [A-77120, kettle, 34.99, refund, true]]
    - ["Hello,\n\nMy desk lamp stopped working after 3 weeks. Please send me a new one.\n\nI have no photos, as there is nothing to see.", [null, desk lamp, null, replacement, false]]
    - ["Hallo,\n\nmein Staubsauger (Bestellung 4471-B) macht laute Geräusche. Können Sie ihn reparieren?\n\nEr hat 189,00 € gekostet.", [4471-B, Staubsauger, 189, repair, null]]
    - ["To whom it may concern,\n\nOrder 902215 came on 4 May. The tent has a torn seam; see the two pictures enclosed.\n\nWhat do you suggest?", ["902215", tent, null, null, true]]
    - ["Hi,\n\nI paid $1,299.00 for a laptop whose screen flickers. Your shop quoted $150 to fix it, but I expect you to mend it for free.\n\nOrder: US-58-3310", [US-58-3310, laptop, 1299, repair, null]]
    - ["Buongiorno,\n\nil frullatore è arrivato rotto. Chiedo il rimborso di 59,90 €.\n\nAllego le foto. Ordine n. IT20931.", [IT20931, frullatore, 59.9, refund, true]]
    - ["Hi,\n\nYou sent the rain jacket in size 12, and I ordered 14. Could you swap it?\n\nMy number is 555 0171 if you need to call.", [null, rain jacket, null, replacement, null]]
    - ["Hello again,\n\nThis is my third e-mail about order 66-1042. I was charged 72.50 and nothing has come.\n\nRefund me, please.", [66-1042, null, 72.5, refund, null]]
    - ["Beste klantenservice,\n\nDe koptelefoon van 79,95 € doet het links niet. Ik wil graag een nieuwe.\n\nBestelnummer: NL-30877. Foto's heb ik niet.", [NL-30877, koptelefoon, 79.95, replacement, false]]
    - ["Good evening,\n\nOne leg of the piano stool is loose. Can someone come and fix it? I've attached a photo.\n\nIt was a present, so I don't know the price.", [null, piano stool, null, repair, true]]
