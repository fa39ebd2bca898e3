package mongodb

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// namespacePath is what a collection or a view holds, as they share their names.
func namespacePath(name mongodb.Namespace) hold.Path {
	return hold.Path{"namespace", name.Database, name.Name}
}

func (collectionResource) holds(model *collectionResourceModel) hold.Set {
	return hold.One(namespacePath(model.key())...)
}

func (viewResource) holds(model *viewResourceModel) hold.Set {
	return hold.One(namespacePath(namespace(model.Database, model.Name))...)
}

func (viewResource) needs(model *viewResourceModel) []hold.Path {
	return []hold.Path{namespacePath(namespace(model.Database, model.ViewOn))}
}

// holds has the definition beside the name, since the server takes each only once on a collection.
func (indexResource) holds(model *indexResourceModel) hold.Set {
	name := model.key()
	set := hold.One("index", name.Collection.Database, name.Collection.Name, name.Name)
	index, err := expandIndex(context.Background(), model)
	if err == nil && convert.Known(
		model.Keys, model.Unique, model.Sparse, model.PartialFilter, model.WildcardProjection, model.Collation,
	) {
		set.Alone = append(set.Alone, hold.Path{"definition", name.Collection.Database, name.Collection.Name, index.Signature()})
	}
	return set
}

func (indexResource) livesOn(model *indexResourceModel) []hold.Path {
	return []hold.Path{namespacePath(model.key().Collection)}
}

func (userResource) livesOn(model *userResourceModel) []hold.Path { return rolePaths(model.Roles) }

func (roleResource) livesOn(model *roleResourceModel) []hold.Path { return rolePaths(model.Roles) }

// rolePaths leaves out the roles that are not known yet.
func rolePaths(set types.Set) (paths []hold.Path) {
	roles, _ := expandRoleNames(context.Background(), set)
	for _, role := range roles {
		if role.Database != "" && role.Name != "" {
			paths = append(paths, hold.Path{"datatier_mongodb_role", role.Database, role.Name})
		}
	}
	return paths
}
