version: 1
fields:
  wordsPerMinute: [150, 300, 450]
  ending:
    question: Which sound should close the reading?
    shortlist: 3
    values:
      silent: no sound
      rain: {description: falling rain, aliases: [drizzle]}
      bells:
  visuals: [off, on]
  style: [vivid, none]
constraints:
  - {if: {visuals: off}, then: {style: none}}
open_phrases: [dealer's choice]
