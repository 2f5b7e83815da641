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
    # END facts

nav:
  - Home: index.md
  - Lessons:
      - Getting started: guide/getting-started.md
      - Course map: guide/course-map.md
      # BEGIN navigation: written by `nox -s site` from each lesson.toml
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
