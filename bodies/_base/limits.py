"""Every limit, named once, and a few fixed tolerances. The tuned ones are in `tuning`."""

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
MAX_TRACED_CORNERS = 500_000
MAX_PAIRS = 50_000_000
MAX_IGNORED_PAIRS = 500_000
MAX_SUBSTEPS = MAX_ITERATIONS = 1_000
MAX_RUN_STEPS = 100_000_000
MAX_SNAPSHOT_BYTES = 512 * 2**20

# Tolerances, in metres and seconds. `length_unit` scales the lengths and speeds.
TOUCH = 1e-7  # a gap that only rounding has left
SLOWEST_BOUNCE = 1e-20  # below this, it is only the engine's stand-in for no restitution
STALL = 1e-3  # metres or radians: a motor this close to its limit has arrived
WIRE_RADIUS = 0.001  # that a line of no width gets on a dynamic body
INDEX_LAG = 0.25  # a body that outruns the engine's index by more is looked up by itself

# Up to this many awake bodies, manifolds, joints or rays, a Python loop beats NumPy's calls.
FEW = 12
ONE_THREAD = 10_000  # `dot` is the quickest test of range, but for more it may start threads
