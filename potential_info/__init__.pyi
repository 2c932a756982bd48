# The public names. Type checkers read this file, and so does `__init__.py`.
from . import assimilation as assimilation
from . import cli as cli
from . import compression as compression
from . import datasets as datasets
from . import engine as engine
from . import estimators as estimators
from . import experiments as experiments
from . import explorer as explorer
from . import features as features
from . import history as history
from . import interpretation as interpretation
from . import model as model
from . import networks as networks
from . import playground as playground
from . import plots as plots
from . import scorecard as scorecard
from . import storage as storage
from . import studies as studies
from . import summaries as summaries
from . import tables as tables
from . import theory as theory
from .assimilation import Conventional as Conventional
from .assimilation import CostControl as CostControl
from .assimilation import ForcedSelectiveInformation as ForcedSelectiveInformation
from .assimilation import SupposedMutualInformation as SupposedMutualInformation
from .estimators import PotentialClassifier as PotentialClassifier
from .estimators import PotentialRegressor as PotentialRegressor
from .estimators import load as load
from .estimators.explaining import Explanation as Explanation
from .estimators.explaining import explain as explain
from .explorer import explore as explore
from .explorer.editor import edit as edit
from .playground import Playground as Playground
from .scorecard import Scorecard as Scorecard
from .tables import read_table as read_table

__version__: str
