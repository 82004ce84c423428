# Worked examples, written and labelled by a model for this project. None is from WiC.
# Each is: word, two sentences, the word's meaning in each, and whether the meanings are the same.
N:
  - [bark, The bark of the birch peels in strips., One bark from the dog woke the house., the outer layer of a tree, the cry of a dog, false]
  - [ladder, She leaned the ladder against the barn., The painter fell off his ladder., a frame with rungs for climbing, a frame with rungs for climbing, true]
  - [delay, Fog caused a delay of two hours., We apologise for the delay in replying., time lost by being late, time lost by being late, true]
  - [key, The key would not turn in the lock., Patience is the key to good bread., a tool that opens a lock, the thing that success depends on, false]
  - [chair, The chair called the meeting to order., One leg of the chair is loose., the person who leads a meeting, a seat with a back, false]
  - [flavour, Roasting deepens the flavour of carrots., This tea has a smoky flavour., the taste of food or drink, the taste of food or drink, true]
  - [paper, Wrap the fish in paper., Her paper on tides was published in May., thin material made from pulp, a scholarly article, false]
  - [crowd, A crowd gathered at the gate., He lost his hat in the crowd., many people in one place, many people in one place, true]
  - [root, The roots of the oak lifted the path., Envy was the root of their quarrel., the underground part of a plant, the cause of something, false]
  - [promise, She kept her promise to write., Do not make a promise lightly., an assurance that one will do something, an assurance that one will do something, true]
V:
  - [melt, The butter melted in the pan., Snow melts early on the south slope., to turn liquid with heat, to turn liquid with heat, true]
  - [run, She runs a small bakery., The children ran to the shore., to manage, to move fast on foot, false]
  - [draw, He drew a map on the napkin., The festival draws thousands of visitors., to make a picture with lines, to attract, false]
  - [borrow, "May I borrow your umbrella?", They borrowed a tent for the weekend., to take for a time and give back, to take for a time and give back, true]
  - [hide, The cat hid under the bed., We hid in the cellar until the storm passed., to stay out of sight, to stay out of sight, true]
  - [catch, Catch the ball with both hands., I did not catch your surname., to seize something that is moving, to hear and understand, false]
  - [repair, He repaired the fence on Sunday., "Can this watch be repaired?", to mend something broken, to mend something broken, true]
  - [charge, The hotel charges extra for breakfast., Charge the battery overnight., to ask as a price, to fill with electricity, false]
  - [explain, She explained the rules twice., Explain how you reached that figure., to make clear in words, to make clear in words, true]
  - [break, He broke a plate while washing up., The driver broke the law., to smash into pieces, to disobey, false]
