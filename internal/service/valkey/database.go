package valkey

import (
	"regexp"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

const databaseDescription = "The number of the database. Defaults to the one in the server's URL, or else `0`."

var databaseNumber = regexp.MustCompile(`^(0|[1-9]\d{0,8})$`)

func validDatabase() validator.String {
	return stringvalidator.RegexMatches(databaseNumber, "must be the number of a database")
}

func expandDatabase(c *valkey.Client, database types.String) (int, error) {
	if database.IsNull() {
		return c.Database(), nil
	}
	// An import ID passes no validator.
	number, err := strconv.ParseUint(database.ValueString(), 10, 31)
	if err != nil {
		return 0, report.AttributeErrorf(names.AttrDatabase, "%s is not the number of a database", database)
	}
	return int(number), nil
}
