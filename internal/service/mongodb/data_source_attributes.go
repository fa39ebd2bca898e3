package mongodb

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/names"
)

func computedRoles(description string) schema.ListNestedAttribute {
	return attribute.ComputedObjects(description, map[string]schema.Attribute{
		names.AttrDatabase: attribute.ComputedString("The database that the role belongs to."),
		names.AttrName:     attribute.ComputedString(roleNameDescription),
	})
}

func computedRestrictions() schema.ListNestedAttribute {
	return attribute.ComputedObjects("Where a login may come from. It must meet one of them, if there are any.",
		map[string]schema.Attribute{
			"client_source":  attribute.ComputedStringSet(clientSourceDescription),
			"server_address": attribute.ComputedStringSet(serverAddressDescription),
		})
}
