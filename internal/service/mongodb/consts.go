package mongodb

const (
	attrCapped             = "capped"
	attrClustered          = "clustered"
	attrCollation          = "collation"
	attrCollection         = "collection"
	attrCustomData         = "custom_data"
	attrExpireAfter        = "expire_after"
	attrKeys               = "keys"
	attrMechanisms         = "mechanisms"
	attrNames              = "names"
	attrPartialFilter      = "partial_filter_expression"
	attrPipeline           = "pipeline"
	attrPrivilege          = "privilege"
	attrRestriction        = "authentication_restriction"
	attrRoles              = "roles"
	attrTimeSeries         = "time_series"
	attrValidator          = "validator"
	attrWeights            = "weights"
	attrWildcardProjection = "wildcard_projection"
)

const keyOrderWarning = "~> `jsonencode` sorts keys, and their order matters in a `$sort`, in a command " +
	"and in a comparison with a whole document. Write such JSON as a string or a heredoc."
