from .escapes import escape_times as escape_times
from .fluctuations import histogram as histogram
from .fluctuations import spectrum as spectrum
from .fluctuations import time_series as time_series
from .portraits import portrait as portrait
from .states import distribution as distribution
from .states import network as network
from .style import panels as panels
