# Save this as .pre-commit-config.yaml. It needs repairkit on the PATH.
repos:
  - repo: local
    hooks:
      - id: repairkit
        name: repairkit check
        entry: repairkit check --changed HEAD
        language: system
        files: '\.([mc]?[jt]s|[jt]sx|vue|svelte)$'
        require_serial: true
