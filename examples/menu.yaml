# An options file for `decidedly choose`.
fields:
  wordsPerMinute: [150, 300, 450]
  sound:
    question: Which background sound should play?
    values: {none: silence, rain: falling rain, piano: quiet piano music}
