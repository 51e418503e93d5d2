"""From a claim to a finding. The search here only proposes: the kernel or the prover's checker makes each proof."""
