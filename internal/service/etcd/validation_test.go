package etcd_test

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestValidation(t *testing.T) {
	role := func(permissions string) string { return `{"name": "r", "permission": [` + permissions + `]}` }
	for _, c := range []struct{ kind, config, want string }{
		{"key", `{"key": ""}`, "at least 1"},
		{"key", `{"key": "k", "value_base64": "not base64"}`, "standard base64"},
		{"key", `{"key": "k", "value": "a", "value_base64": "YQ=="}`, "cannot go with value"},
		{"key", `{"key": "k", "value_wo": "a", "value_wo_version": 1, "value_base64": "YQ=="}`, "cannot go with value"},
		{"key_prefix", `{"prefix": "", "keys": {"a": "1"}}`, "would own every key"},
		{"key_prefix", `{"prefix": "/p/"}`, "At least one of"},
		{"key_prefix", `{"prefix": "/p/", "keys": {"a": "1"}, "keys_base64": {"a": "YQ=="}}`, "in both"},
		{"user", `{"name": "u", "password": ""}`, "at least 1"},
		{"user", `{"name": "u", "password": "` + strings.Repeat("ä", 37) + `"}`, "at most 72 bytes"},
		{"role", `{"name": "root", "permission": [{"key": "a", "access": "read"}]}`, "takes no permission"},
		{"role", role(`{"key": "a", "access": "all"}`), "must be one of"},
		{"role", role(`{"key": "", "access": "read"}`), "an empty key"},
		{"role", role(`{"key": "", "prefix": true, "access": "read"}`), "an empty key"},
		{"role", role(`{"key": "", "from_key": true, "access": "read"}`), "an empty key"},
		{"role", role(`{"prefix": true, "access": "read"}`), "needs a key"},
		{"role", role(`{"all_keys": false, "access": "read"}`), "needs a key"},
		{"role", role(`{"key": "a", "all_keys": true, "access": "read"}`), "all_keys takes no"},
		{"role", role(`{"key": "b", "range_end": "b", "access": "read"}`), "does not come after"},
		{"role", role(`{"key": "a", "prefix": true, "from_key": true, "access": "read"}`), "more than one of"},
		{
			"role", role(`{"key": "a", "prefix": true, "access": "read"}, {"key": "a", "range_end": "b", "access": "write"}`),
			"cover the same keys",
		},
	} {
		acctest.ExpectError(t, suite.Validate(t, "datatier_etcd_"+c.kind, c.config), c.want)
	}
}
