# Each target sets up what it needs, inside this checkout: .venv and .tools.
PYTHON ?= python3
PYTEST_ARGS ?=

PROGRAMS := nodejs=22.22.3 etcd=3.4.16 kubernetes-server=1.34.3 kubernetes-client=1.34.3 kubernetes-helm=3.19.0
CDK8S_CLI := cdk8s-cli@2.207.60
SCHEMAS := @kubernetes-models/cert-manager@6.0.0 @kubernetes-models/gateway-api@2.0.0
NEWEST_PYTHON := python=3.13
OPENSTACK_PYTHON := python=3.12.15

BIN := .venv/bin
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.tools/bin:$(PATH)

.PHONY: synth test lint test-live live-openstack live-services live-rest setup setup-live

synth: .tools/cdk8s.done
	.tools/bin/cdk8s synth --no-check-upgrade --output dist

test: lint setup
	$(BIN)/pytest tests/unit tests/cluster $(PYTEST_ARGS)

lint: .venv/done
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Two groups at a time, each in namespaces of its own: Ceph's tests mostly wait for its timers.
test-live: setup-live
	$(MAKE) --jobs=2 --output-sync --keep-going live-openstack live-rest live-services

live-openstack live-services: live-%:
	$(BIN)/pytest tests/live/$* $(PYTEST_ARGS)

live-rest:
	$(BIN)/pytest tests/live --ignore=tests/live/openstack --ignore=tests/live/services $(PYTEST_ARGS)

setup: .tools/cdk8s.done .tools/schemas.done .tools/newest-python.done
	$(BIN)/python -m compileall -q constructs_lib synth

# Debian's packages come first, because python-ldap is built against them.
setup-live: setup
	tools/debian.sh
	$(MAKE) .tools/openstack.done .tools/openstack-rbd.done

.venv/done: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	touch $@

.tools/programs.done: Makefile | .venv/done
	$(BIN)/python tools/conda.py .tools $(PROGRAMS)
	touch $@

.tools/cdk8s.done: .tools/programs.done
	.tools/bin/npm install --global --prefix .tools --no-audit --no-fund --loglevel error $(CDK8S_CLI)
	touch $@

.tools/schemas.done: .tools/programs.done
	.tools/bin/npm install --prefix .tools/schemas --no-audit --no-fund --loglevel error $(SCHEMAS)
	touch $@

.tools/newest-python.done: | .venv/done
	$(BIN)/python tools/conda.py .tools/newest-python $(NEWEST_PYTHON)
	touch $@

# Relocatable, because pods see it at /var/lib/openstack, where the real images have it.
.tools/openstack.done: tools/openstack.in tools/openstack-constraints.txt | .venv/done
	$(BIN)/python tools/conda.py .tools/python $(OPENSTACK_PYTHON)
	.tools/python/bin/python3 -m compileall -q -f .tools/python/lib/python3.12
	$(BIN)/uv venv --quiet --allow-existing --relocatable --python .tools/python/bin/python3 .tools/openstack
	$(BIN)/uv pip install --quiet --python .tools/openstack/bin/python --compile-bytecode \
		--requirement tools/openstack.in --constraint tools/openstack-constraints.txt
	touch $@

# Ceph's clients once more, on Debian's Python: the only one that loads Debian's rados and rbd modules.
.tools/openstack-rbd.done: tools/openstack-constraints.txt | .venv/done
	$(BIN)/uv venv --quiet --allow-existing --relocatable --python /usr/bin/python3 .tools/openstack-rbd
	$(BIN)/uv pip install --quiet --python .tools/openstack-rbd/bin/python --compile-bytecode --constraint $< \
		cinder glance "gnocchi[mysql,keystone]" boto3 pymemcache pymysql python-memcached python-swiftclient pyuwsgi
	ln -sf /usr/lib/python3/dist-packages/rados.*.so /usr/lib/python3/dist-packages/rbd.*.so \
		.tools/openstack-rbd/lib/python3*/site-packages
	touch $@
