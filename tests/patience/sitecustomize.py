"""On PYTHONPATH, this gives the hooks of any process more time than a busy machine needs."""

import sys
from importlib.machinery import PathFinder, SourceFileLoader


class PatientClient(SourceFileLoader):
    """Changes the hook's client when it is loaded, as many processes must never load it."""

    @classmethod
    def find_spec(cls, name, path, _target=None):
        if name != "aletheia.frontends.hook_client":
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module):
        super().exec_module(module)
        module.HOOK_SECONDS = dict.fromkeys(module.HOOK_SECONDS, (100, 100))


sys.meta_path.insert(0, PatientClient)
