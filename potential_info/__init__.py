"""Neural networks for tables, compressed into signed effects and curves."""

__version__ = "0.1.0"

# No notebook exports this file, nor `__init__.pyi`, which lists the public names. They load on first use, so that
# importing the package, or asking the command for help, costs neither torch nor a plotting library.
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
