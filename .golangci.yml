version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - copyloopvar
    - unconvert
formatters:
  enable:
    - gofmt
