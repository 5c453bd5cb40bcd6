# SPDX-License-Identifier: LGPL-2.1-or-later
# What trfilter's views of code need.

FILTER_LIBS += -lZydis

# The assembler embeds the page's files, unseen by the compiler's list of dependencies.
PAGE_SCRIPTS = $(wildcard filter/reports/html/page/*.js)
build/obj/filter/reports/html/html.o build/san/obj/filter/reports/html/html.o: $(PAGE_SCRIPTS) \
    filter/reports/html/page/style.css

# The scripts share one scope, so they are linted end to end. NODE_PATH lets Debian's eslint run
# under a Node.js that is not Debian's.
.PHONY: lint-page
lint: lint-page
lint-page:
	@cat $(PAGE_SCRIPTS) | NODE_PATH=/usr/share/nodejs eslint --no-eslintrc \
	    --config filter/reports/html/page/eslintrc.json --format unix --stdin
