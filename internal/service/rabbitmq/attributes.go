package rabbitmq

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

func validName() validator.String { return attribute.Check(rabbitmq.ValidateName) }

// validDeclaredName is for the name of a queue or an exchange that a resource declares.
func validDeclaredName() validator.String {
	return attribute.Check(func(name string) error {
		if strings.HasPrefix(name, rabbitmq.ReservedPrefix) {
			return fmt.Errorf("names that start with %q are reserved for the server", rabbitmq.ReservedPrefix)
		}
		return rabbitmq.ValidateName(name)
	})
}

func validRoutingKey() validator.String { return stringvalidator.LengthAtMost(rabbitmq.MaxNameBytes) }

// validTag refuses what the server would split or trim.
func validTag() validator.String {
	return attribute.Check(func(tag string) error {
		if tag == "" || tag != strings.TrimSpace(tag) || strings.Contains(tag, ",") || len(tag) > rabbitmq.MaxNameBytes {
			return fmt.Errorf("%q is not one tag of 1 to %d bytes, without commas or white space around it", tag,
				rabbitmq.MaxNameBytes)
		}
		return nil
	})
}

func vhostAttribute() schema.StringAttribute {
	return attribute.String("The vhost.", rabbitmq.DefaultVhost, validName())
}

func vhostFilter() []framework.ListFilter {
	return []framework.ListFilter{{Name: attrVhost, Description: "Lists only those in this vhost."}}
}

func vhostOrDefault(vhost types.String) string {
	return cmp.Or(vhost.ValueString(), rabbitmq.DefaultVhost)
}

func queueTypeAttribute(description string) schema.StringAttribute {
	return attribute.Keyword(description, rabbitmq.QueueClassic, rabbitmq.QueueQuorum, rabbitmq.QueueStream)
}

func optionalKeyword(word string) semantic.Keyword {
	if word == "" {
		return semantic.Keyword{}
	}
	return semantic.NewKeyword(word)
}

func limitAttribute(description string) schema.Int64Attribute {
	return attribute.OptionalInt64(description+" `0` allows none. Unset, or `-1`, is no limit.",
		int64validator.AtLeast(-1))
}

func expandLimits(byName map[string]types.Int64) rabbitmq.Limits {
	limits := rabbitmq.Limits{}
	for name, limit := range byName {
		if !limit.IsNull() {
			limits[name] = limit.ValueInt64()
		}
	}
	return limits
}

// requireRelease refuses an attribute that came with a later release than the server's.
func requireRelease(c *rabbitmq.Client, release, name string) error {
	return report.AttributeError(name, c.Product().Require(release, name))
}
