.PHONY: docs readme lab

docs: $(VENV)  ## Build the site in _docs from the notebooks' stored outputs
	$(BIN)/python -m website.build

readme: $(VENV)  ## Write README.md from nbs/index.ipynb
	$(BIN)/python -m website.pages

lab: $(VENV)  ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab nbs/index.ipynb
