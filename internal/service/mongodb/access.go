package mongodb

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	roleDatabaseDescription = "The database that the role belongs to. " +
		"For a built-in role, it is the one to give access to."
	roleNameDescription      = "The role's name."
	clientSourceDescription  = "The IP addresses and CIDR ranges that the client may have."
	serverAddressDescription = "The IP addresses and CIDR ranges that the client may connect to."
)

type roleNameModel struct {
	Database types.String `tfsdk:"database"`
	Name     types.String `tfsdk:"name"`
}

func rolesAttribute(description string) schema.SetNestedAttribute {
	return schema.SetNestedAttribute{
		MarkdownDescription: description,
		Optional:            true,
		Validators:          []validator.Set{setvalidator.NoNullValues()},
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString(roleDatabaseDescription, validUserDatabase),
			names.AttrName:     attribute.RequiredString(roleNameDescription, validName),
		}},
	}
}

func expandRoleNames(ctx context.Context, set types.Set) ([]mongodb.RoleName, error) {
	models, err := convert.Objects[roleNameModel](ctx, set)
	roles := make([]mongodb.RoleName, len(models))
	for i, model := range models {
		roles[i] = mongodb.RoleName{Database: model.Database.ValueString(), Name: model.Name.ValueString()}
	}
	return roles, err
}

// flattenRoleNames sorts them, as their order differs by the server's version.
func flattenRoleNames(roles []mongodb.RoleName) []roleNameModel {
	var models []roleNameModel
	for _, role := range slices.SortedFunc(slices.Values(roles), func(a, b mongodb.RoleName) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Name, b.Name))
	}) {
		models = append(models, roleNameModel{Database: types.StringValue(role.Database), Name: types.StringValue(role.Name)})
	}
	return models
}

type restrictionModel struct {
	ClientSource  types.Set `tfsdk:"client_source"`
	ServerAddress types.Set `tfsdk:"server_address"`
}

func restrictionBlock() schema.SetNestedBlock {
	addresses := func(description string) schema.SetAttribute {
		set := attribute.StringSet(description, attribute.Check(checkAddress))
		set.Validators = append(set.Validators, setvalidator.SizeAtLeast(1))
		return set
	}
	return schema.SetNestedBlock{
		MarkdownDescription: "Where a login may come from. With several blocks, it must meet one of them; " +
			"with none, any login is allowed. " +
			"Removing the last one is refused, unless it allows every address already.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"client_source":  addresses(clientSourceDescription),
			"server_address": addresses(serverAddressDescription),
		}},
	}
}

func checkAddress(text string) error {
	_, addressErr := netip.ParseAddr(text)
	if _, rangeErr := netip.ParsePrefix(text); addressErr != nil && rangeErr != nil {
		return fmt.Errorf("%q is neither an IP address nor a CIDR range", text)
	}
	return nil
}

// validateRestrictions refuses an empty block, which would allow every login whatever the others say.
func validateRestrictions(ctx context.Context, set types.Set) error {
	models, err := convert.Objects[restrictionModel](ctx, set)
	if slices.ContainsFunc(models, func(model restrictionModel) bool { return model.ClientSource.IsNull() && model.ServerAddress.IsNull() }) {
		return report.AttributeErrorf(attrRestriction, "each %s needs client_source or server_address", attrRestriction)
	}
	return err
}

// refuseLiftedRestrictions keeps a dynamic block whose list turns out empty from allowing every login.
func refuseLiftedRestrictions(ctx context.Context, prior, planned types.Set) error {
	if planned.IsUnknown() || len(planned.Elements()) > 0 {
		return nil
	}
	restrictions, err := expandRestrictions(ctx, prior)
	if err != nil || mongodb.AllowAnyLogin(restrictions) {
		return err
	}
	return client.Errorf(nil, "it is restricted to some addresses, and without an %s any login would be allowed",
		attrRestriction).
		WithRemedy(`Declare the restrictions that it has. Or, to lift them, apply a block with client_source = ["0.0.0.0/0", "::/0"], ` +
			"which can be removed afterwards.")
}

func expandRestrictions(ctx context.Context, set types.Set) ([]mongodb.Restriction, error) {
	models, err := convert.Objects[restrictionModel](ctx, set)
	restrictions := make([]mongodb.Restriction, len(models))
	for i, model := range models {
		restrictions[i] = mongodb.Restriction{ClientSources: expandAddresses(model.ClientSource),
			ServerAddresses: expandAddresses(model.ServerAddress)}
	}
	return restrictions, err
}

func flattenRestrictions(restrictions []mongodb.Restriction) []restrictionModel {
	var models []restrictionModel
	for i, restriction := range restrictions {
		repeated := slices.ContainsFunc(restrictions[:i], func(earlier mongodb.Restriction) bool {
			return mongodb.SameRestrictions([]mongodb.Restriction{earlier}, restrictions[i:i+1])
		})
		if !repeated {
			models = append(models, restrictionModel{
				ClientSource:  flattenAddresses(restriction.ClientSources),
				ServerAddress: flattenAddresses(restriction.ServerAddresses),
			})
		}
	}
	return models
}

// Null allows any address, and an empty set none.
func expandAddresses(set types.Set) []string {
	if set.IsNull() {
		return nil
	}
	return append([]string{}, convert.Strings(set)...)
}

func flattenAddresses(addresses []string) types.Set {
	if addresses == nil {
		return types.SetNull(types.StringType)
	}
	return convert.Set(addresses)
}
