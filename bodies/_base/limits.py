"""Every limit and tolerance, named once. docs/limits.md explains them to users."""

# Limits, in the world's own units.
MAX_COORDINATE = 1e9
MAX_SPEED = 1e12
MAX_ANGLE = 1e15
MAX_FACTOR = 1e12  # densities, damping, friction, gravity and the like
MIN_FACTOR = 1e-12
MAX_MASS = 1e60
MIN_MASS = 1e-60
MIN_SIZE = 1e-6
MIN_DT, MAX_DT = 1e-6, 1e3

# Limits on counts.
MAX_BODIES = 200_000
MAX_BODIES_IN_PROCESS = 500_000
MAX_PIECES = 1_000_000
MAX_JOINTS = 500_000
MAX_PROJECTILES = 200_000
MAX_COINCIDENT = 1_000
MAX_POLYGON_POINTS = 10_000
MAX_POLYLINE_POINTS = 200_000
MAX_TILES = 16_000_000
MAX_PAIRS = 50_000_000
MAX_IGNORED_PAIRS = 500_000
MAX_SUBSTEPS = MAX_ITERATIONS = 1_000
MAX_RUN_STEPS = 100_000_000
MAX_SNAPSHOT_BYTES = 512 * 2**20

# Tolerances, in metres and seconds. `length_unit` scales the lengths and speeds.
SLOP = 0.005  # shapes this close count as in contact, once they have touched
TOUCH = 1e-7  # a gap that only rounding has left
RESTING_OVERLAP = 0.001  # that the solver leaves alone; to correct it would make stacks sway
DEEP = 0.01  # an overlap that may be more than the trace of a landing
PRESSED = 0.25  # of a piece's thickness: the same for a thin one
MARGIN = 0.002  # the most by which a shape is grown in the engine
BOUNCE_SPEED = 1.0  # a contact that bears a load does not bounce from anything slower
SHORTEST_RISE = 0.03  # seconds: a bounce that gravity would end sooner is none, so heaps settle
SLOWEST_BOUNCE = 1e-20  # below this, it is only the engine's stand-in for no restitution
JITTER = 0.02  # m/s: at a point that bears a load, anything slower is the solver's own error
NEARLY_ELASTIC = 0.1  # within this of a restitution of 1, `BOUNCE_SPEED` fades out
OVERLAP_LEFT_AFTER_A_SECOND = 0.8**60
STALL = 1e-3  # metres or radians: a motor this close to its limit has arrived
MAX_TRAVEL = 0.057  # the furthest that a body should move in one solve, near anything
SLEEP_SPEED = 0.05
SLEEP_TIME = 0.5
PARK_TIME = 0.1  # a kinematic body that is still for this long lets its riders sleep
WIRE_RADIUS = 0.001  # that a line of no width gets on a dynamic body
INDEX_LAG = 0.25  # a body that outruns the engine's index by more is looked up by itself

# Up to this many awake bodies, manifolds, joints or rays, a Python loop beats NumPy's calls.
FEW = 12
ONE_THREAD = 10_000  # `dot` is the quickest test of range, but for more it may start threads
