package mongodb

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	validDatabase     = attribute.Check(mongodb.ValidateDatabaseName)
	validCollection   = attribute.Check(mongodb.ValidateCollectionName)
	validAccount      = attribute.Check(mongodb.ValidateAccountName)
	validName         = attribute.Check(mongodb.ValidateName)
	validUserDatabase = attribute.Check(checkUserDatabase)

	databaseFilter = framework.ListFilter{Name: names.AttrDatabase, Description: "Lists only those of this database."}
)

// checkUserDatabase also allows the database of external users, which is no real one.
func checkUserDatabase(name string) error {
	if name == mongodb.ExternalDatabase {
		return nil
	}
	return mongodb.ValidateDatabaseName(name)
}

const jsonNote = " It is Extended JSON, compared by meaning."

// jsonAttribute is an optional text in Extended JSON, which its type lists in Opaque. keepJSON compares it by meaning.
func jsonAttribute(description string, syntax mongodb.Syntax) schema.StringAttribute {
	return attribute.OptionalString(description+jsonNote, attribute.CheckOpaque(syntax.Validate))
}

func collationAttribute(description string, syntax mongodb.Syntax) schema.StringAttribute {
	return attribute.OptionalString("The rules for comparing strings, such as `{\"locale\": \"en\", \"strength\": 2}`. "+
		description+" Changing it replaces the resource."+jsonNote, attribute.Check(syntax.Validate))
}

// sameJSON takes null for the empty document, as the server does.
func sameJSON(syntax mongodb.Syntax, a, b types.String) bool {
	return convert.Known(a, b) && syntax.Same(a.ValueString(), b.ValueString())
}

func keepJSON(syntax mongodb.Syntax, prior types.String, next *types.String) {
	if sameJSON(syntax, prior, *next) {
		*next = prior
	}
}

// sameCollation takes null for the inherited collation, or if that is empty for the simple one.
func sameCollation(syntax mongodb.Syntax, a, b types.String, inherited string) bool {
	return convert.Known(a, b) && mongodb.SameCollation(syntax, a.ValueString(), b.ValueString(), inherited)
}

// wholeSeconds is a duration that the server keeps as a 32-bit number of seconds.
func wholeSeconds(description string, shortest time.Duration) schema.StringAttribute {
	const longest = math.MaxInt32 * time.Second
	return attribute.Duration(description, attribute.Check(func(text string) error {
		if duration, err := length.Parse(text); err == nil && (duration < shortest || duration > longest || duration%time.Second != 0) {
			return fmt.Errorf("it must be whole seconds, from %s to %s", shortest, longest)
		}
		return nil
	}))
}

// An expiry of zero is not none: it deletes a document at the time that it holds.
func expandExpiry(expiry semantic.Duration) *time.Duration {
	if expiry.IsNull() || expiry.IsUnknown() {
		return nil
	}
	return new(convert.Duration(expiry))
}

func flattenExpiry(expiry *time.Duration) semantic.Duration {
	if expiry == nil {
		return semantic.Duration{}
	}
	return convert.DurationValue(*expiry)
}

// where returns the names whose condition holds.
func where(conditions map[string]bool) []string {
	maps.DeleteFunc(conditions, func(_ string, holds bool) bool { return !holds })
	return slices.Sorted(maps.Keys(conditions))
}

func keepCollation(syntax mongodb.Syntax, prior types.String, next *types.String, inherited string) {
	if sameCollation(syntax, prior, *next, inherited) {
		*next = prior
	}
}

func namespace(database, name types.String) mongodb.Namespace {
	return mongodb.Namespace{Database: database.ValueString(), Name: name.ValueString()}
}
