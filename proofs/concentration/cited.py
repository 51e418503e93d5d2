"""The two bounds on a mean that certificates cite."""

from certbound.bounds.means import EMPIRICAL_BERNSTEIN, GAFFKE
from certbound.kernel import cited

empirical_bernstein = cited(EMPIRICAL_BERNSTEIN)
gaffke = cited(GAFFKE)
