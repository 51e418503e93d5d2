"""The comparison that certificates of AUC and of balanced accuracy cite."""

from certbound.bounds.general.independent import BENTKUS
from certbound.kernel import cited

bentkus = cited(BENTKUS)
