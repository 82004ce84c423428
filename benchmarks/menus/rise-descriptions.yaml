# Questions and descriptions for the options of SyberLabs/RISE (Apache-2.0, copyright 2025-2026
# SyberLabs). A model wrote them from the option names alone, before it saw any case.
pace:
  question: How fast should the reading go, in words per minute?
  values:
    100: very slow
    150: slow
    200: relaxed
    250: moderate
    300: brisk
    400: fast
    500: very fast
audio:
  question: Which sound should play during the reading?
  values: &sounds
    silent: silence, no sound or music
    aurora: calm, glowing ambient sound
    faded-signal: distant, nostalgic radio static
    soft-rain: soft rain
    sad: sad, melancholy music
    angry: angry, aggressive music
    happy: happy, cheerful music
    excited: excited, energetic music
    thrilling: thrilling, suspenseful music
    scary: scary, frightening music
    piano: solo piano
    jazz: jazz
    lullaby: a lullaby for sleep
    nocturne: a nocturne for the night
    waltz: a waltz
    blues: blues
    bossa: bossa nova
    ragtime: ragtime
    wonder: music of wonder and awe
    mystery: mysterious detective music
    chase: urgent chase music
    triumph: triumphant victory music
    haunted: haunted, ghostly music
    starlight: starry, cosmic music
finaleAudio:
  question: Which sound should play at the end of the reading?
  values: *sounds
visualMode:
  question: Which visuals should be shown behind the text?
  values:
    off: no visuals, only text
    focals: one still point of focus
    genesis: growing, organic forms
    attractor: swirling, chaotic particle trails
    interlocution: vivid, changing images and art
visualStyle:
  question: How intense should the visuals be?
  values:
    quiet: quiet and minimal
    gentle: gentle and soft
    immersive: rich and immersive
    psychedelic: wild and psychedelic
visualArc:
  question: How many visual phases should the reading have?
  values:
    single: one phase, the same throughout
    dual: two phases, an opening and an ending
    triple: three phases, a beginning, a middle and an end
chamberFace:
  question: Which typeface should the text use?
  values:
    literary: an elegant literary serif
    display: a dramatic display typeface
    thick: thick, bold letters
    jp: a Japanese typeface
    mono: monospace, like code or a typewriter
    sans: a clean, modern sans serif
    book: a traditional book serif
fontSize:
  question: How big should the text be?
  values:
    small: small text
    medium: medium text
    large: large text
    xlarge: extra large, huge text
    fit: text that fills the screen
colorTheme:
  question: Which colour theme should the reading use?
  values: &colours
    classic: classic ivory and black
    amethyst: purple
    prism: rainbow, neon and magenta
    ember: warm orange and gold
    cobalt: blue
    jade: green
    rose: pink
    citrine: yellow
    silver: silver grey
finaleTheme:
  question: Which colour theme should the reading end with?
  values: *colours
textColor:
  question: Which colour should the text be?
  values: *colours
backgroundColor:
  question: Which colour should the background be?
  values: *colours
