package postgresql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// What grants and default privileges share.

// privilegeNotes is their private state.
type privilegeNotes struct {
	// Written is what the last write gave, joined by commas. A refresh adds to state what
	// others granted, which is not ours to revoke. It is nil for what was imported.
	Written *string `json:"privileges,omitempty"`
}

var granteeFilter = framework.ListFilter{
	Name: attrRole, Description: "Lists only what this role is given. `public` is every role.",
}

func granteeAttribute() schema.StringAttribute {
	return attribute.RequiredString("The role that gets the privileges. "+
		"`public`, in lower case, is every role.", validName)
}

func objectTypeAttribute(description string, objectTypes []postgresql.ObjectType) schema.StringAttribute {
	return attribute.Required(attribute.Keyword(description, objectTypeWords(objectTypes)...))
}

func objectTypeWords(objectTypes []postgresql.ObjectType) []string {
	words := make([]string, len(objectTypes))
	for i, objectType := range objectTypes {
		words[i] = string(objectType)
	}
	return words
}

func privilegesAttribute() schema.SetAttribute {
	return attribute.RequiredStringSet("The privileges, in any letter case, or `[\"ALL\"]`. Empty, the role gets none.")
}

func grantOptionAttribute() schema.BoolAttribute {
	return attribute.Bool("Whether the role may pass the privileges on.", false)
}

func privilegesTable(objectTypes []postgresql.ObjectType) string {
	var table strings.Builder
	table.WriteString("| `object_type` | Privileges |\n|---|---|\n")
	for _, objectType := range objectTypes {
		fmt.Fprintf(&table, "| `%s` | `%s` |\n", objectType, strings.Join(objectType.Privileges(), "`, `"))
	}
	return table.String() + "\n`MAINTAIN` needs PostgreSQL 17."
}

func validateObjectType(objectType semantic.Keyword, allowed []postgresql.ObjectType) error {
	if words := objectTypeWords(allowed); !slices.Contains(words, objectType.Canonical()) {
		return report.AttributeErrorf(attrObjectType, "%s is none of %s", objectType, strings.Join(words, ", "))
	}
	return nil
}

func validatePrivileges(
	objectType semantic.Keyword, role types.String, privileges types.Set, withGrantOption types.Bool,
) error {
	if role.ValueString() == postgresql.Public && withGrantOption.ValueBool() {
		return report.AttributeErrorf(attrWithGrantOption, "the grant option can be given to a role, but not to public")
	}
	return report.AttributeError(attrPrivileges,
		postgresql.ObjectType(objectType.Canonical()).ValidatePrivileges(convert.Strings(privileges)))
}

// keepPrivileges returns the prior privileges if the next ones mean the same.
// Only the server's version tells what ALL is, so it asks the client if there is one.
func keepPrivileges(c *postgresql.Client, objectType semantic.Keyword, prior, next types.Set) types.Set {
	same := postgresql.ObjectType.SamePrivileges
	if c != nil {
		same = c.SamePrivileges
	}
	if !prior.IsNull() && convert.Known(next) &&
		same(postgresql.ObjectType(objectType.Canonical()), convert.Strings(prior), convert.Strings(next)) {
		return prior
	}
	return next
}

// notePrivileges notes what a write gave, unless it failed, and returns its error.
func notePrivileges(notes *private.Notes[privilegeNotes], privileges types.Set, err error) error {
	if err == nil {
		notes.Set(privilegeNotes{Written: new(strings.Join(convert.Strings(privileges), ","))})
	}
	return err
}

// written falls back on state, for what was imported.
func (n privilegeNotes) written(state types.Set) []string {
	if n.Written == nil {
		return postgresql.PlainPrivileges(convert.Strings(state))
	}
	return strings.FieldsFunc(*n.Written, func(r rune) bool { return r == ',' })
}

// warnOfUnwritten names the privileges in state that stay, because the resource never wrote them.
func warnOfUnwritten(
	ctx context.Context, c *postgresql.Client, objectType semantic.Keyword, role types.String,
	state types.Set, written []string,
) error {
	others, err := c.PrivilegesBeyond(postgresql.ObjectType(objectType.Canonical()),
		postgresql.PlainPrivileges(convert.Strings(state)), written)
	if err == nil && len(others) > 0 {
		report.Warn(ctx, "PostgreSQL Privileges Remain", "Role %s keeps %s, which this resource did not grant. "+
			"Revoke that by hand if it should go.", role, strings.Join(others, ", "))
	}
	return err
}
