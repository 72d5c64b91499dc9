"""The ids that no house rule may have."""

from webmcp_lint.rules.catalog import CATEGORIES

# Only the first release's. A config may have had the id of a later rule before that rule came, so
# the house rule keeps it.
_RULES = """
    conflicting-annotations duplicate-name endpoint-name generic-name hidden-instructions
    ignored-field incomplete-description invalid-annotation invalid-call invalid-consumer-call
    invalid-field invalid-name invalid-options invalid-result invalid-schema
    invalid-tool-attribute legacy-entry-point lost-form-field missing-consequential-hint
    missing-destructive-hint missing-feature-check missing-field missing-form-response
    missing-input-schema missing-property-description missing-property-type
    missing-read-only-hint missing-required missing-teardown missing-untrusted-hint name-style
    overbroad-exposure parse-error portable-name portable-schema possible-duplicate-name
    read-only-writes removed-client removed-method result-shape schema-contradiction
    sensitive-parameter similar-descriptions text-too-long this-in-execute throws-error
    too-many-tools unconverted-schema undeclared-input unhandled-registration unknown-event
    unknown-keyword unknown-required unknown-tool-reference unreadable-file
    unresolved-definition unsafe-autosubmit unused-input unused-suppression vague-description
"""
TAKEN_IDS = frozenset((*_RULES.split(), *CATEGORIES))
