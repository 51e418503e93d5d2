"""A member with a large risk is unlikely to get every point right. Take a union bound over the class."""

from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.bounds.general.learning import FINITE_REALIZABLE, H, N, consistent, delta, errs
from certbound.kernel import Fact, GeneralProof, Reasons, theorem
from certbound.kernel.lemmas.laws import average_of_product
from certbound.kernel.lemmas.totals import term_below_total
from certbound.logic import All, E, Implies, Indicator, Pr, Product, Term, Whp, exp, iid, lift, log, named, var

eps = named("eps", r"\varepsilon", log(N / delta) / n)
good = lift(lambda h=H, s=Sample: Implies(consistent(h, s), Pr(mu, errs(h)) <= eps))


@theorem(FINITE_REALIZABLE)
def finite_realizable(p: GeneralProof) -> Fact:
    law = iid(mu, n)
    p.know(p.have(N >= 1, by=p.use(term_below_total(lambda h=H: 1, var("h", H)))))

    def one_member(h: Term) -> Reasons:
        risk, right = Pr(mu, errs(h)), lift(lambda z=Z: 1 - Indicator(errs(h, z)))
        survives = lift(lambda s=Sample: Product(n, lambda i: right(s(i))))
        q = p.assuming(risk > eps)
        q.know(split := q.use(average_of_product(lambda i: mu, n, lambda i: right)))
        q.know(q.have(All(lambda s=Sample: Implies(consistent(h, s), Product(n, lambda i: 1).eq(survives(s))))))
        unlikely = (
            q.calc(Pr(law, lambda s: ~good(h, s)))
            .le(E(law, survives))
            .eq(Product(n, lambda i: E(mu, right)), by=split)
            .le(Product(n, lambda i: exp(-eps)))
            .eq(delta / N, by=(n * eps).eq(log(N / delta)))
        )
        claim = Whp(law, delta / N, good(h))
        return p.cases(risk > eps, q.have(claim, by=unlikely), p.assuming(risk <= eps).have(claim))

    each = p.have(All(lambda h=H: Whp(law, delta / N, good(h))), by=one_member)
    return p.have(FINITE_REALIZABLE.claim, by=p.union_bound(each))
