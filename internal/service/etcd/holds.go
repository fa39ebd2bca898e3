package etcd

import (
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// prefixPath has a part for each byte, so that it covers the paths of the keys that start with it.
func prefixPath(prefix string) hold.Path {
	path := hold.Path{"datatier_etcd_key"}
	for _, b := range []byte(prefix) {
		path = append(path, fmt.Sprintf("%02x", b))
	}
	return path
}

// keyPath ends in a part that is no byte, so that it covers no longer key.
func keyPath(name string) hold.Path { return append(prefixPath(name), "end") }

func (keyResource) holds(model *keyResourceModel) hold.Set {
	return hold.One(keyPath(model.Key.ValueString())...)
}

func (keyPrefixResource) holds(model *keyPrefixResourceModel) hold.Set {
	prefix, own, planned := model.Prefix.ValueString(), model.ownKeys(), !model.isManaged()
	set := hold.One("datatier_etcd_key_prefix", prefix)
	for name := range keysOf(model) {
		// State also shows keys of others.
		if planned || own[name] {
			set.Alone = append(set.Alone, keyPath(name))
		}
	}
	if model.Exclusive.ValueBool() {
		set.Scopes = []hold.Path{prefixPath(prefix)}
	}
	return set
}

// livesOn is its roles, as deleting a role takes it from every user.
func (userResource) livesOn(model *userResourceModel) (roles []hold.Path) {
	for _, role := range convert.Strings(model.Roles) {
		roles = append(roles, hold.Path{"datatier_etcd_role", role})
	}
	return roles
}
