site_name: Build an MCP server
site_description: A hands-on course in Python, with an autograder and a trace lab.
site_url: !ENV [SITE_URL, ""]
copyright: MIT licence
docs_dir: lessons

# Pages include from these files; the site does not publish them.
exclude_docs: |
  *.py
  *.pyc
  *.toml
  *.txt
  /traces/
  __pycache__/

# Solutions are reached from their lesson, on purpose and never by paging on.
not_in_nav: |
  solutions.md

validation:
  nav:
    omitted_files: warn
  links:
    anchors: warn
    absolute_links: warn
    unrecognized_links: warn

theme:
  name: material
  custom_dir: grader/site/theme
  variant: classic # Zensical's name for the look that site.css builds on.
  font: false # The default fonts come from another host.
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - navigation.top
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle:
        icon: material/weather-night
        name: Switch to dark mode
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle:
        icon: material/weather-sunny
        name: Switch to light mode

extra_css:
  - assets/site.css
  - assets/trace.css
extra_javascript:
  - assets/trace.js

plugins:
  - search

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - md_in_html
  - tables
  - toc:
      permalink: true
      toc_depth: 3
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.keys
  - pymdownx.snippets:
      check_paths: true
      dedent_subsections: true
  - pymdownx.superfences
  - pymdownx.tabbed:
      alternate_style: true

extra:
  lessons:
    # BEGIN facts: written by `nox -s site` from each lesson.toml
    lesson01/: {"minutes": 60, "tasks": 4, "after": [], "solutions": true}
    lesson02/: {"minutes": 60, "tasks": 4, "after": ["01"], "solutions": true}
    lesson03/: {"minutes": 60, "tasks": 4, "after": ["01"], "solutions": true}
    lesson04/: {"minutes": 60, "tasks": 4, "after": ["02", "03"], "solutions": true}
    lesson05/: {"minutes": 60, "tasks": 4, "after": ["02", "03"], "solutions": true}
    lesson06/: {"minutes": 60, "tasks": 4, "after": ["02", "05"], "solutions": true}
    lesson07/: {"minutes": 60, "tasks": 3, "after": ["02", "05"], "solutions": true}
    lesson08/: {"minutes": 75, "tasks": 4, "after": ["03", "05", "07"], "solutions": true}
    lesson09/: {"minutes": 75, "tasks": 4, "after": ["02", "03", "05"], "solutions": true}
    lesson10/: {"minutes": 60, "tasks": 4, "after": ["05", "07"], "solutions": true}
    lesson11/: {"minutes": 70, "tasks": 4, "after": ["02", "07"], "solutions": true}
    lesson12/: {"minutes": 70, "tasks": 4, "after": ["07", "11"], "solutions": true}
    lesson13/: {"minutes": 60, "tasks": 4, "after": ["05", "07"], "solutions": true}
    lesson14/: {"minutes": 75, "tasks": 4, "after": ["05", "08", "09"], "solutions": true}
    # END facts

nav:
  - Home: index.md
  - Lessons:
      - Getting started: guide/getting-started.md
      - Course map: guide/course-map.md
      # BEGIN navigation: written by `nox -s site` from each lesson.toml
      - "01 · A first server": lesson01/index.md
      - "02 · Tools": lesson02/index.md
      - "03 · Resources": lesson03/index.md
      - "04 · Prompts": lesson04/index.md
      - "05 · Errors, safe paths and safe writes": lesson05/index.md
      - "06 · Search, pages, progress and cancellation": lesson06/index.md
      - "07 · Sampling and elicitation": lesson07/index.md
      - "08 · Composition": lesson08/index.md
      - "09 · Streamable HTTP and OAuth": lesson09/index.md
      - "10 · Logs, counters and traces": lesson10/index.md
      - "11 · Writing a host": lesson11/index.md
      - "12 · Model routing": lesson12/index.md
      - "13 · Testing a server": lesson13/index.md
      - "14 · Shipping": lesson14/index.md
      # END navigation
  - Trace lab: guide/trace-lab.md
  - Guides:
      - Taking the course:
          - For students: guide/students.md
          - Troubleshooting: guide/troubleshooting.md
          - Glossary: guide/glossary.md
          - Porting 1.x code: guide/porting.md
      - Using pkb:
          - The note server: guide/pkb.md
          - The host: guide/host.md
          - Models: guide/models.md
          - Over HTTP: guide/http.md
      - Teaching and contributing:
          - For instructors: guide/instructors.md
          - Writing a lesson: guide/authoring.md
          - Architecture: guide/architecture.md
          - Benchmarks: guide/benchmarks.md
