package etcd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

type permissionModel struct {
	Key      types.String `tfsdk:"key"`
	Prefix   types.Bool   `tfsdk:"prefix"`
	FromKey  types.Bool   `tfsdk:"from_key"`
	RangeEnd types.String `tfsdk:"range_end"`
	AllKeys  types.Bool   `tfsdk:"all_keys"`
	Access   types.String `tfsdk:"access"`
}

func permissionBlock() schema.Block {
	accesses := []string{string(etcd.Read), string(etcd.Write), string(etcd.ReadWrite)}
	return schema.SetNestedBlock{
		MarkdownDescription: "Access to one key, or with one of `prefix`, `from_key` and `range_end` to a range of keys, " +
			"or with `all_keys` to every key.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			attrKey: attribute.OptionalString("The key, or the first of the range. " +
				"It is needed unless `all_keys` is set, and is never empty."),
			"all_keys":  attribute.OptionalBool("Whether it covers every key in the cluster."),
			attrPrefix:  attribute.OptionalBool("Whether it covers every key that starts with `key`."),
			"from_key":  attribute.OptionalBool("Whether it covers `key` and every key after it."),
			"range_end": attribute.OptionalString("The key that the range stops before.", stringvalidator.LengthAtLeast(1)),
			"access": attribute.RequiredString("What is allowed. "+attribute.OneOf(accesses...),
				stringvalidator.OneOfCaseInsensitive(accesses...)),
		}},
	}
}

func validatePermissions(blocks []permissionModel) error {
	seen := map[etcd.Range]bool{}
	for _, block := range blocks {
		if !convert.Known(block.Key, block.Prefix, block.FromKey, block.RangeEnd, block.AllKeys) {
			continue
		}
		key, keys := block.Key.ValueString(), block.expand().Range
		prefix, fromKey, bounded := block.Prefix.ValueBool(), block.FromKey.ValueBool(), !block.RangeEnd.IsNull()
		switch all := block.AllKeys.ValueBool(); {
		case prefix && fromKey || bounded && (prefix || fromKey):
			return fmt.Errorf("the permission on %q sets more than one of prefix, from_key and range_end", key)
		case all && (!block.Key.IsNull() || prefix || fromKey || bounded):
			return errors.New("a permission with all_keys takes no key, prefix, from_key or range_end")
		case !all && block.Key.IsNull():
			return errors.New("a permission needs a key, or all_keys = true")
		// A computed prefix that turns out empty must not grant everything.
		case !all && key == "":
			return errors.New("a permission has an empty key; for every key, write all_keys = true instead")
		case bounded && keys.End <= key && keys != etcd.OpenRange(key):
			return fmt.Errorf("range_end %q does not come after the key %q", keys.End, key)
		case seen[keys]:
			return fmt.Errorf(`two permissions on %q cover the same keys; keep one, with "readwrite" for both kinds of access`, key)
		}
		seen[keys] = true
	}
	return nil
}

func (m permissionModel) expand() etcd.Permission {
	key := m.Key.ValueString()
	keys := etcd.Range{Start: key, End: m.RangeEnd.ValueString()}
	if m.Prefix.ValueBool() || m.AllKeys.ValueBool() {
		keys = etcd.PrefixRange(key)
	} else if m.FromKey.ValueBool() {
		keys = etcd.OpenRange(key)
	}
	return etcd.Permission{Range: keys, Access: etcd.Access(strings.ToLower(m.Access.ValueString()))}
}

func flattenPermission(permission etcd.Permission) permissionModel {
	block := permissionModel{
		Key: types.StringValue(printable(permission.Start)), Access: types.StringValue(string(permission.Access)),
	}
	switch permission.Range {
	case etcd.Range{Start: permission.Start}:
	case etcd.PrefixRange(""):
		block.Key, block.AllKeys = types.StringNull(), types.BoolValue(true)
	case etcd.PrefixRange(permission.Start):
		block.Prefix = types.BoolValue(true)
	case etcd.OpenRange(permission.Start):
		block.FromKey = types.BoolValue(true)
	default:
		block.RangeEnd = types.StringValue(printable(permission.End))
	}
	return block
}
