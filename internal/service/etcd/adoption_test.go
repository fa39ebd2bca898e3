package etcd_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

func TestAccEtcd_roundTrip(t *testing.T) {
	t.Parallel()
	from, source, _ := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	source.put(map[string]string{
		`/shop/a, "b"/${c} ü`: "line\r\n${x} %{y}\x00", "/shop/empty": "", "/shop/binary": "\xff\x00", "/shop/decomposed": "e\u0301",
		"/shop/json/pretty": "{\n  \"b\": 1.0,\n  \"a\": \"<\"\n}\n", "/shop/json/compact": `{"a":[1.5,null],"b":"\u003c"}`,
		"/shop/json/large":  "[12345678901234567890123]",
		"/shop/json/number": " 1.50", "/shop/json/string": `"x"`, "/shop/json/null": "null", "/shop/json/bool": "true\n",
		"/config/": "itself", "/config/json": `{"b": 1, "a": 2}`, "/config/binary": "\xfe", "/config/empty": "",
	})
	source.addRole("root")
	source.addRole("nothing")
	source.addRole(`all, "of" it`, permit("read", "\x00", "\x00"), permit("write", "/a", ""),
		permit("readwrite", "/a", "/b"), permit("read", "/c", "/x"), permit("write", "/y", "\x00"))
	source.addUser("ä, b", `all, "of" it`, "nothing")
	source.addUser("roleless")

	_, _, empty := own(t, etcdsandbox.Options{})
	address := withLogin(t, empty.URL, "root", rootPassword)
	acctest.RoundTrip{
		Source: from,
		Target: suite.At(address),
		Stages: [][]string{{"datatier_etcd_role"}, {"datatier_etcd_user"}},
		Edit: func(resourceType string, body *hclwrite.Body) bool {
			if resourceType == "datatier_etcd_user" {
				body.SetAttributeValue("password", cty.StringVal(rootPassword))
			}
			return true
		},
	}.Run(t)

	target, err := logIn(t, address, nil)
	acctest.Must(t, err)
	expect(t, "authentication", target.authEnabled(), true)
	expect(t, "keys", target.values(""), source.values(""))
	expect(t, "roles", target.roles(), source.roles())
	for _, role := range source.roles() {
		expect(t, "permissions of "+role, target.permissions(role), source.permissions(role))
	}
	expect(t, "users", target.users(), source.users())
	for _, user := range source.users() {
		expect(t, "roles of "+user, target.rolesOf(user), source.rolesOf(user))
	}
	source.must(source.Authenticate(t.Context(), "roleless", acctest.Password))
}

func TestAccEtcd_sweep(t *testing.T) {
	raw, leaked, kept := shared(t), acctest.Name(), "kept-"+acctest.Name()
	for _, name := range []string{leaked, kept} {
		raw.put(map[string]string{name: "x", "/" + name + "/a/b": "x"})
		raw.addRole(name, permit("read", name, ""))
		raw.addUser(name, name)
	}
	suite.Sweep(t)
	for name, want := range map[string]bool{leaked: false, kept: true} {
		exist := []bool{
			len(raw.get(name)) > 0, len(raw.get("/"+name)) > 0, slices.Contains(raw.roles(), name),
			slices.Contains(raw.users(), name),
		}
		expect(t, "key, prefix, role and user "+name, exist, []bool{want, want, want, want})
	}
	raw.must(raw.Delete(t.Context(), kept))
	raw.must(raw.Delete(t.Context(), "/"+kept+"/a/b"))
	raw.must(raw.UserDelete(t.Context(), kept))
	raw.must(raw.RoleDelete(t.Context(), kept))
}
