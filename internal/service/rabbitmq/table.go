package rabbitmq

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
)

// table is a JSON object, compared by meaning.
type table = semantic.Value[tableRule]

type tableRule struct{}

func (tableRule) Canonical(text string) (string, error) {
	parsed, err := parseTable(text)
	return parsed.String(), err
}

// parseTable takes a null value for an absent key, as Terraform does elsewhere.
func parseTable(text string) (rabbitmq.Table, error) {
	var parsed map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &parsed); err != nil || parsed == nil {
		return nil, errors.New(`it is not a JSON object, such as jsonencode({ key = "value" })`)
	}
	maps.DeleteFunc(parsed, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return parsed, nil
}

func tableAttribute(description string, validators ...validator.String) schema.StringAttribute {
	a := attribute.OptionalString(
		description+" A JSON object, whose values keep their types; a null is left out.",
		validators...)
	a.CustomType = semantic.Type[tableRule]{}
	return a
}

// expandTable gives nil for a value that is null or unknown.
func expandTable[R semantic.Rule](value semantic.Value[R]) rabbitmq.Table {
	parsed, _ := parseTable(verbatim.Strip(value.ValueString())) // The type has validated it, and allows the mark.
	return parsed
}

// flattenTable keeps the prior form of an empty table.
func flattenTable[R semantic.Rule](prior semantic.Value[R], stored rabbitmq.Table) semantic.Value[R] {
	if len(stored) == 0 && prior.Canonical() != "{}" {
		return semantic.Value[R]{}
	}
	return semantic.New[R](stored.String())
}

// replaceIfArgumentsDiffer does not tell no arguments from an empty table.
func replaceIfArgumentsDiffer[R semantic.Rule](prior, plan semantic.Value[R]) []string {
	if plan.IsUnknown() || cmp.Or(prior.Canonical(), "{}") != cmp.Or(plan.Canonical(), "{}") {
		return []string{attrArguments}
	}
	return nil
}

// wholeNumbers refuses a table in which one of the keys has anything but a whole number.
func wholeNumbers(keys ...string) validator.String {
	return attribute.CheckOpaque(func(text string) error {
		parsed, _ := parseTable(text) // The type reports what is no table.
		for _, key := range keys {
			if value, ok := parsed[key]; ok && json.Unmarshal(value, new(int64)) != nil {
				return fmt.Errorf("%s must be a whole number without quotes, not %s", key, value)
			}
		}
		return nil
	})
}
