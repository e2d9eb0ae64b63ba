"""The constants that trade exactness against speed, each with what happens above and below it.

They are in metres and seconds. A world's `length_unit` scales the lengths and the speeds.
"""


# Contacts

# Metres of overlap that the solver leaves alone. More shows as a dip. With less, stacks sway.
RESTING_OVERLAP = 0.001
# The share of an overlap that is left after a second. With more, bodies rise out slowly. With less,
# piles jitter.
OVERLAP_LEFT_AFTER_A_SECOND = 0.8**60
# Metres by which a shape is grown in the engine, at the most. More costs contacts that never touch.
# With less, a resting box rocks between its corners.
MARGIN = 0.002
# Metres within which shapes that have touched count as touching. More reports a parting late. With
# less, events flicker.
SLOP = 0.005
# Metres of overlap that are more than the trace of a landing. More lets a crushed body sink further
# before walls are solved again. Less costs that pass in ordinary piles.
DEEP = 0.01
# The same for a thin piece, as a share of its thickness. More breaks the proof in
# `_sweep/depths.py`. Less sweeps resting bodies.
PRESSED = 0.25
# The speed in m/s below which a loaded point only shows the solver's error. More ignores true
# motion. With less, piles lose their warm start.
JITTER = 0.02

# Bounces

# The speed in m/s below which a loaded contact does not bounce. More deadens hits on a pile. With
# less, bouncy heaps never settle.
BOUNCE_SPEED = 1.0
# Seconds: a bounce that gravity would end sooner is none. More stops a ball early. With less, it
# buzzes on the floor.
SHORTEST_RISE = 0.03
# Within this of a restitution of 1, `BOUNCE_SPEED` fades out. With more, lively heaps settle late.
# With less, nearly perfect balls lose slow bounces.
NEARLY_ELASTIC = 0.1
# The restitution from which a blow is handed on body by body. With more, rows act as one body. Less
# costs passes that change little.
LEAST_RESTITUTION_FOR_BLOWS = 0.5

# Iterations. Work is counted in iterations of one manifold or one constraint

# The most work for one island in one solve. More makes large piles slower. With less, tall stacks
# and heavy loads sink.
ISLAND_WORK = 8_000
# Work that any island may spend, in case its load runs sideways. More slows small worlds. With
# less, arches and wedges creep.
FREE_WORK = 750
# Iterations for an island with a bounce, which starts cold. More slows bouncy heaps. With less,
# bounces change the energy.
BOUNCE_ITERATIONS = 64
# Times lighter than the mean, from which a branch bears only itself. It is irrational, so that no
# rounding decides. More spends iterations on tails and plates. Less takes them from light props.
LIGHT_BRANCH_RATIO = 18**0.5
# Manifolds, from which an island is a pile that may need more solves. More leaves middling piles to
# sink. Less watches islands that iterations hold anyway.
LARGE_ISLAND = 32
# The work for a further pass over a jointed island. More slows every machine. With less, gaps take
# several solves to close.
PASS_WORK = 1_000
# The iterations that such a pass gets however large the island is. More slows piles of ragdolls.
# With less, their joints stay open.
PASS_ITERATIONS = 16

# More solves for piles

# Calm steps, after which the solves are halved. More pays longer for each strain. With less, the
# solves swing up and down, and joints open.
CALM_STEPS_TO_HALVE = 30
# The same while no joint is awake and sleep is off, so that no pile is about to fall asleep. More
# makes settling piles dearer. With less, they sink again.
CALM_STEPS_FOR_PILES = 8
# Metres past the resting overlap, from which a loaded contact may be sinking. More lets piles sink
# further. Less spends solves on sound ones.
SINKING_DEPTH = 0.0005
# The speed in m/s from which such a contact is sinking. More misses a slow creep. Less takes the
# solver's error for one.
SINKING_SPEED = 0.005
# The speed in m/s from which a loaded contact is not yet calm. More halves the solves too soon.
# Less never does.
CREEPING_SPEED = 0.0002
# The share of a pile's contacts that may creep, or in a large one sink. More lets a part of it give
# way. With less, one slip keeps all at the most solves.
CREEPING_SHARE = 0.05
# Contacts, above which those depths and speeds grow in step with the pile. More makes large piles
# dearer. Less makes them softer.
CONTACTS_AT_FULL_CARE = 80
# The most times by which they grow. More lets very large piles sink. Less makes them dearer.
MOST_LENIENCE = 4
# The spread of velocities in m/s from which a pile has no shape to hold. More spends solves on
# tumbling heaps. Less overlooks a pile that is giving way.
STIRRED_SPEED = 0.5

# More solves for joints

# A gap, as a share of its joint's size, that asks for the most solves. More shows as a torn joint.
# Less spends solves on every knock.
JOINT_GAP_TO_STRAIN = 0.04
# A gap that keeps the solves from being halved. Halving makes gaps fourfold, so more would strain
# the joint again. Less holds them for longer.
JOINT_GAP_TO_HOLD = 0.011
# Radians by which an arm may swing in one solve. With more, arcs converge slowly. Less spends
# solves on ordinary motors.
TURN_TO_STRAIN = 0.5
# A swing that keeps the solves from being halved. With more, they go up and down. Less holds them
# for longer.
TURN_TO_HOLD = 0.1
# The same as `TURN_TO_STRAIN`, in a chain with no drive. With more, geometric stiffness takes its
# energy when it whips. Less makes every swinging rope dearer.
WHIP_TO_STRAIN = 0.17
# The same as `TURN_TO_HOLD` there. With more, the next whip finds too few solves. Less holds them
# for longer.
WHIP_TO_HOLD = 0.013
# Steps for which a bounce between jointed bodies keeps the most solves, before the calm ones count.
# With less, a slow Newton's cradle gains energy. More makes one knock dear for longer.
STEPS_TO_NEXT_BOUNCE = 120
# Metres by which something new would open a joint in a step, from which it asks for the most
# solves. With more, a blow tears joints open. Less spends solves on steering.
JOLT_TRAVEL = 0.1

# More solves for landings

# Metres that a body should move in one solve, near anything. More shows as a dip when it lands.
# Less spends solves on short falls.
MAX_TRAVEL = 0.057
# A move in the shortest solve, over the body's reach, that only CCD could stop. More spends solves
# in vain. Less gives up on bodies that solves would catch.
CCD_ONLY_TRAVEL_RATIO = 8
# Fast bodies, above which they are looked at in arrays, by their circles. More costs Python for
# each. Less spends solves on near misses.
CROWD_SIZE = 48
# The share of the awake bodies that is added to that, with the same trade.
CROWD_SHARE = 0.05
# The share of a crowd's area that may sink in without more solves. More shows dips. With less, one
# pair slows all the others.
SPARED_SHARE = 0.03

# Joints

# Metres that a joint may stay open. More shows along a chain. Less costs a position pass in every
# solve.
JOINT_GAP = 5e-4
# Metres of gap, from which iterations are doubted and a machine is reviewed. More lets a loaded
# chain stretch. Less costs exact forces for every knock.
TORN_GAP = 1e-2
# Metres that a solve may leave undone in a joint, times the square of its machine's welds and
# loops. With more, a truss trembles and never sleeps. Less costs exact forces more often.
STRUCTURE_ERROR = 4e-3
# The same limit on `JOINT_GAP`. More sags by about as much. Less costs position passes.
STRUCTURE_GAP = 8e-3
# The same limit on `TORN_GAP`. More sags while a load lands. Less costs exact position passes.
STRUCTURE_TORN_GAP = 2.5e-2
# The inertia of a taut link, in tension × arm × dt². A quarter would be just stable if a solve were
# exact. More damps swinging chains. With less, loaded ones zigzag.
STIFFNESS_SAFETY = 2
# Solves over which a spring that is too stiff is damped. More makes it sluggish. With less, webs of
# springs blow up.
SPRING_LAG = 4
# The least seconds for that, with the same trade.
SPRING_LAG_TIME = 1 / 15
# In inertia / dt²: a torque takes many iterations to travel along an arm, so a stiffer servo in a
# chain needs exact forces, or else is capped. With more, arms shake. Less costs exact forces.
SERVO_STIFFNESS_PER_ITERATION = 0.3

# Sleep

# The speed in m/s below which a body may fall asleep. More freezes visible motion. With less, piles
# stay awake.
SLEEP_SPEED = 0.05
# Seconds for which its island must have been that slow. More costs time. Less catches a body at the
# turn of a swing.
SLEEP_TIME = 0.5
# Seconds for which a kinematic body must be still, before its riders can sleep. More costs time.
# Less wakes and parks it at every pause.
PARK_TIME = 0.1
# The m/s or rad/s above which what nothing brakes stays awake. More freezes slow drifts. With less,
# the solver's error keeps it awake.
COASTING_SPEED = 1e-3
# Seconds between checks of balance. More delays sleep. Less costs time, and measures a net force
# less well.
BALANCE_PERIOD = 0.1
# The net force that is the solver's own error, as a share of what a body's supports bear. More
# freezes small pendulums. With less, piles stay awake.
BALANCE_ERROR_SHARE = 5e-4
# The acceleration in m/s² that is added to that, with the same trade.
BALANCE_ERROR = 1e-4
