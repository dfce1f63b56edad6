# Installing, and the files of a release.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
INSTALL ?= install
LDCONFIG ?= /sbin/ldconfig

# The shell does not expand the tilde of PREFIX=~/x everywhere, and make never does.
CHECK_PREFIX = $(if $(filter-out /%,$(firstword $(PREFIX))),$(error PREFIX must start with /))
REFRESH_LOADER = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || $(LDCONFIG) || true)

MAN_PAGES := $(wildcard man/*.[1-9])
installed_page = "$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $1))/$(notdir $1)"
installed_library = "$(DESTDIR)$(LIBDIR)/$(notdir $1)"
INSTALLED_PROGRAM = "$(DESTDIR)$(BINDIR)/trace_to_text"
INSTALLED_HEADER = "$(DESTDIR)$(INCLUDEDIR)/trace_to_text.h"
INSTALLED_PKG_CONFIG = "$(DESTDIR)$(PKGCONFIGDIR)/trace_to_text.pc"
INSTALLED_COMPLETION = "$(DESTDIR)$(COMPLETIONDIR)/trace_to_text"

define newline


endef

.PHONY: install uninstall dist deb

install: all ## install under PREFIX (/usr/local), staged in DESTDIR if that is set
	$(CHECK_PREFIX)
	$(INSTALL) -D -m 755 $(PROGRAM) $(INSTALLED_PROGRAM)
	$(INSTALL) -D -m 644 include/trace_to_text.h $(INSTALLED_HEADER)
	$(INSTALL) -D -m 644 $(STATIC_LIBRARY) $(call installed_library,$(STATIC_LIBRARY))
	$(INSTALL) -D -m 644 $(SHARED_LIBRARY) $(call installed_library,$(SHARED_LIBRARY))
	ln -sf $(notdir $(SHARED_LIBRARY)) $(call installed_library,$(SONAME))
	ln -sf $(SONAME) $(call installed_library,libtrace_to_text.so)
	packaging/describe-library $(VERSION) "$(PREFIX)" "$(INCLUDEDIR)" "$(LIBDIR)" "$(SHARED_LIBS)" | \
		$(INSTALL) -D -m 644 /dev/stdin $(INSTALLED_PKG_CONFIG)
	$(INSTALL) -D -m 644 packaging/completion.bash $(INSTALLED_COMPLETION)
	$(foreach page,$(MAN_PAGES),$(INSTALL) -D -m 644 $(page) $(call installed_page,$(page))$(newline))
	$(REFRESH_LOADER)

uninstall: ## remove what install put there
	$(CHECK_PREFIX)
	rm -f $(INSTALLED_PROGRAM) $(INSTALLED_HEADER) $(INSTALLED_PKG_CONFIG) $(INSTALLED_COMPLETION)
	rm -f $(foreach file,$(STATIC_LIBRARY) $(SHARED_LIBRARY) $(SONAME) libtrace_to_text.so,\
		$(call installed_library,$(file)))
	rm -f $(foreach page,$(MAN_PAGES),$(call installed_page,$(page)))
	$(REFRESH_LOADER)

dist: ## pack the last commit as build/trace_to_text-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=trace_to_text-$(VERSION)/ -o $(BUILD)/trace_to_text-$(VERSION).tar.gz HEAD

DEB_MAINTAINER ?= The trace_to_text project

deb: all ## make a Debian package in build/
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR="$(abspath $(BUILD))/deb/root" PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	packaging/make-deb $(VERSION) "$(DEB_MAINTAINER)" $(BUILD)/deb
