version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - (*github.com/ksc/ksc/ir.Diagnostic).Notef # It returns its receiver, for chaining.
    misspell:
      ignore-rules:
        - rela # An ELF relocation with an addend.
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
