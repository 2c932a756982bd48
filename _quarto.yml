# The docs site. `make docs` stages the notebooks beside a copy of this file, and expands the sidebar's patterns: a
# page appears where it is first matched.
project:
  type: website
  resources: [fonts/, results/, figures.js, tables.js]

website:
  title: potential_info
  page-navigation: true
  navbar:
    search: true
    left:
      - { text: Home, href: index.ipynb }
      - { text: API, href: api.qmd }
  sidebar:
    style: docked
    collapse-level: 2
    contents:
      - { text: Home, href: index.ipynb }
      - section: Guide
        contents:
          - guide/analysing.ipynb
          - guide/cards.ipynb
          - guide/sql.ipynb
          - guide/panels.ipynb
          - guide/claims.ipynb
          - guide/rare_events.ipynb
          - guide/any_model.ipynb
          - guide/files.ipynb
          - guide/command_line.ipynb
          - guide/model_files.ipynb
          - guide/reproduction.ipynb
          - guide/reproduction_2018.ipynb
          - guide/reproduction_2022.ipynb
          - guide/*.ipynb
      - section: Tutorials
        contents:
          - tutorials/crabs.ipynb
          - tutorials/wholesale.ipynb
          - tutorials/human_resources.ipynb
          - tutorials/bankruptcy.ipynb
          - tutorials/text.ipynb
          - tutorials/*.ipynb
      - section: Chapters
        contents:
          - { section: The papers, contents: [papers/*.ipynb] }
          - { section: Engine, contents: [engine/*.ipynb] }
          - { section: Tables, contents: [tables/*.ipynb] }
          - { section: Features, contents: [features/*.ipynb] }
          - { section: Model, contents: [model/*.ipynb] }
          - { section: Interpretation, contents: [interpretation/*.ipynb] }
          - { section: Scorecard, contents: [scorecard/*.ipynb] }
          - { section: Explorer, contents: [explorer/*.ipynb] }
          - { section: Plots, contents: [plots/*.ipynb] }
          - { section: Storage, contents: [storage/*.ipynb] }
          - { section: Estimators, contents: [estimators/*.ipynb] }
          - { section: Studies, contents: [studies/*.ipynb] }
          - { section: Command line, contents: [cli/*.ipynb] }
      - { section: Reference, contents: [api.qmd, api/*.qmd] }

execute:
  enabled: false

format:
  html:
    from: markdown+lists_without_preceding_blankline-citations-implicit_figures
    theme: [cosmo, theme.scss]
    css: fonts/fonts.css
    highlight-style: github
    html-math-method: mathml
    html-table-processing: none
    code-overflow: wrap
    tbl-colwidths: false
    include-after-body:
      text: <script type="module" src="/figures.js"></script><script type="module" src="/tables.js"></script>
    mermaid: { theme: neutral }
    toc: true
    grid: { sidebar-width: 270px, body-width: 960px, margin-width: 200px }
