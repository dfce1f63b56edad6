# The report's page: its tests in a browser, and its linters. Building the page needs none of this.

PAGE := src/report/page
# The default format needs a package that Debian only recommends.
ESLINT := eslint --no-eslintrc --config test/report/eslint.json --format unix

BROWSER_CHECKS := check-report-chromium check-report-firefox

.PHONY: check-report $(BROWSER_CHECKS) lint-report

check-report: $(BROWSER_CHECKS) ## drive the HTML report in headless Chromium and Firefox

$(BROWSER_CHECKS): check-report-%: $(PROGRAM)
	ENGINE=$* PROGRAM=$(abspath $(PROGRAM)) node test/report/page_test.js

# The scripts share one scope, so ESLint reads them as the one script that the browser gets.
lint-report: export NODE_PATH := /usr/share/nodejs
lint-report: ## lint and type-check the HTML report's script, styles and markup
	tsc --project test/report/tsconfig.json
	cat $(PAGE)/data.js $(filter-out %/data.js,$(wildcard $(PAGE)/*.js)) | \
		$(ESLINT) --env browser --stdin
	$(ESLINT) --env node,browser test/report
	node test/report/lint_styles.js $(wildcard $(PAGE)/*)
	tidy -quiet -errors --drop-empty-elements no $(PAGE)/page.html
