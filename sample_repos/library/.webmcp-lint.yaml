extends: namespace-verb
