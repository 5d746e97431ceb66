version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - copyloopvar
    - misspell
    - unconvert
formatters:
  enable:
    - gofmt
