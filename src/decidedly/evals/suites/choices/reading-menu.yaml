# The menu of a reading app: what `decidedly eval choices` offers when it is given none.
version: 1
fields:
  wordsPerMinute:
    question: How fast should the words go by?
    values: {120: very slow, 180: slow, 240: an ordinary pace, 360: fast, 600: very fast}
  sound:
    question: Which sound should play?
    values:
      none: {description: silence, aliases: [silent, mute]}
      rain: {description: falling rain, aliases: [drizzle, storm]}
      waves: {description: ocean waves, aliases: [sea, beach]}
      birdsong: {description: birds in a forest, aliases: [birds]}
      fireplace: a crackling fire
      cafe: the chatter of a coffee shop
      strings: classical violins and cellos
      drums: driving drums
  typeface:
    question: Which typeface should the text use?
    values:
      serif: a traditional printed book
      sans: clean and modern
      monospace: fixed width, like a terminal
      handwriting: written by hand
  textSize:
    question: How big should the text be?
    values: {tiny: very small, normal: the usual size, big: large, giant: as large as possible}
  theme:
    question: Which colours should the page have?
    values:
      light: black on bright white
      dark: white on black
      sepia: warm brown, like old paper
      forest: shades of green
      ocean: shades of blue
  visuals:
    question: Should there be moving pictures behind the text?
    values: {off: "no, only the text", on: "yes, animation"}
  visualStyle:
    question: What should the moving pictures be like?
    values: {none: no pictures, subtle: faint and calm, vivid: intense and colourful}
constraints:
  - {if: {visuals: off}, then: {visualStyle: none}}
  - {if: {visuals: on}, then: {visualStyle: [subtle, vivid]}}
