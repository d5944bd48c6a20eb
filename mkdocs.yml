site_name: Lutsmith
site_dir: build/site
strict: true
use_directory_urls: false # So that the site can be read from disk, with no server.

hooks:
  - docs/site_hooks.py
exclude_docs: |
  /site_hooks.py
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # The theme would fetch its fonts from another host.
  features:
    - navigation.sections
    - navigation.footer
    - content.code.copy

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [frontend]
          options:
            allow_inspection: false # Read the source only, so that the site needs no build.
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            show_if_no_docstring: true
            inherited_members: true
            filters: ["!^_"]

# index.md is the README, and repository/ holds the linked files that are outside docs/.
nav:
  - Home: index.md
  - Guide:
      - guide/tutorial.md
      - guide/functions.md
      - guide/collections.md
      - guide/running.md
      - guide/exploration.md
      - guide/public-keys.md
      - guide/services.md
      - guide/deployment.md
      - guide/browsers.md
      - guide/gpu.md
      - guide/machine-learning.md
      - guide/security.md
  - Reference:
      - reference/language.md
      - reference/flow.md
      - reference/processor.md
      - reference/options.md
      - reference/api.md
      - reference/command-line.md
      - reference/models.md
      - reference/formats.md
      - reference/platforms.md
      - reference/strategies.md
      - reference/performance.md
      - reference/techniques.md
      - reference/glossary.md
      - repository/CHANGELOG.md
  - Internals:
      - internals/how-it-works.md
      - internals/architecture.md
      - repository/CONTRIBUTING.md
      - internals/dialects.md
      - internals/planner.md
      - internals/noise.md
      - internals/runtime.md
      - internals/quantisation.md
