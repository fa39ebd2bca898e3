package s3

import (
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

type lifecycleRuleModel struct {
	ID                        types.String `tfsdk:"id"`
	Enabled                   types.Bool   `tfsdk:"enabled"`
	Prefix                    types.String `tfsdk:"prefix"`
	Tags                      types.Map    `tfsdk:"tags"`
	LargerThan                types.Int64  `tfsdk:"size_greater_than"`
	SmallerThan               types.Int64  `tfsdk:"size_less_than"`
	ExpireDays                types.Int64  `tfsdk:"expire_after_days"`
	ExpireOn                  types.String `tfsdk:"expire_on"`
	ExpireMarkers             types.Bool   `tfsdk:"expire_delete_markers"`
	NoncurrentDays            types.Int64  `tfsdk:"noncurrent_expire_after_days"`
	NoncurrentKept            types.Int64  `tfsdk:"noncurrent_versions_kept"`
	AbortUploadsDays          types.Int64  `tfsdk:"abort_uploads_after_days"`
	TransitionDays            types.Int64  `tfsdk:"transition_after_days"`
	TransitionClass           types.String `tfsdk:"transition_storage_class"`
	NoncurrentTransitionDays  types.Int64  `tfsdk:"noncurrent_transition_after_days"`
	NoncurrentTransitionClass types.String `tfsdk:"noncurrent_transition_storage_class"`
}

func lifecycleRuleAttributes() map[string]schema.Attribute {
	named, positive := stringvalidator.LengthBetween(1, 255), int64validator.AtLeast(1)
	return map[string]schema.Attribute{
		"id":      attribute.RequiredString("The rule's name, which no other rule of the bucket has.", named),
		"enabled": attribute.Bool("Whether the server applies the rule.", true),

		attrPrefix:          attribute.OptionalString("Covers only keys that start with this."),
		attrTags:            tagsAttribute("Covers only objects that have all of these tags.", s3.MaxObjectTags),
		"size_greater_than": attribute.OptionalInt64("Covers only objects of more bytes than this.", positive),
		"size_less_than":    attribute.OptionalInt64("Covers only objects of fewer bytes than this.", positive),

		"expire_after_days": countAttribute("Deletes an object this many days after it was written. " +
			"A versioned bucket keeps it as a noncurrent version."),
		"expire_on": attribute.OptionalString("Deletes every object from this date on, new ones too. "+
			"It is written as `\"2030-01-31\"`, and means midnight in UTC.", attribute.Check(checkDate)),
		"expire_delete_markers": attribute.Bool("Whether to remove a delete marker that has no version left behind it. "+
			"It cannot go with `tags`, `expire_after_days` or `expire_on`.", false),
		"noncurrent_expire_after_days": countAttribute(
			"Deletes a version this many days after it was overwritten or deleted."),
		"noncurrent_versions_kept": countAttribute("Spares this many of each key's newest noncurrent versions. " +
			"Without `noncurrent_expire_after_days`, which Amazon S3 demands, the others go at once."),
		"abort_uploads_after_days": countAttribute("Aborts a multipart upload that is unfinished after this many days. " +
			"It cannot go with `tags`. MinIO lacks it."),

		"transition_after_days": countAttribute("Moves an object to `transition_storage_class` this many days after it " +
			"was written. Write a rule for each further step."),
		"transition_storage_class": attribute.OptionalString("The storage class or tier that objects move to.", named),
		"noncurrent_transition_after_days": countAttribute("Moves a version to `noncurrent_transition_storage_class` " +
			"this many days after it was overwritten or deleted."),
		"noncurrent_transition_storage_class": attribute.OptionalString(
			"The storage class or tier that versions move to.", named),
	}
}

func checkDate(text string) error {
	if date, err := time.Parse(time.DateOnly, text); err != nil || date.Unix() < 0 {
		return fmt.Errorf("%q is not a date from 1970 on, such as \"2030-01-31\"", text)
	}
	return nil
}

// checkLifecycleRules does not leave this to the server: some store anything.
func checkLifecycleRules(rules []lifecycleRuleModel) error {
	seen := map[types.String]bool{}
	for _, rule := range rules {
		if rule.ID.Equal(types.StringValue("")) || seen[rule.ID] && !rule.ID.IsUnknown() {
			return fmt.Errorf("each rule needs an id of its own, and %s is none", rule.ID)
		}
		seen[rule.ID] = true
		if fault := rule.fault(); fault != "" {
			return fmt.Errorf("the rule %s %s", rule.ID, fault)
		}
	}
	return nil
}

// fault takes an unknown value for one that may yet turn out either way.
func (m lifecycleRuleModel) fault() string {
	isSet := func(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }
	unpaired := func(a, b attr.Value) bool { return isSet(a) && b.IsNull() || a.IsNull() && isSet(b) }
	actions := []attr.Value{
		m.ExpireDays, m.ExpireOn, m.NoncurrentDays, m.NoncurrentKept, m.AbortUploadsDays,
		m.TransitionDays, m.NoncurrentTransitionDays,
	}
	markers := m.ExpireMarkers.ValueBool()
	switch {
	case unpaired(m.TransitionDays, m.TransitionClass), unpaired(m.NoncurrentTransitionDays, m.NoncurrentTransitionClass):
		return "needs both the days and the storage class of a transition"
	case !markers && !m.ExpireMarkers.IsUnknown() &&
		!slices.ContainsFunc(actions, func(v attr.Value) bool { return !v.IsNull() }):
		return "does nothing: give it an expiry, an abort or a transition"
	case isSet(m.ExpireDays) && isSet(m.ExpireOn), markers && (isSet(m.ExpireDays) || isSet(m.ExpireOn)):
		return "can have only one of expire_after_days, expire_on and expire_delete_markers"
	case len(m.Tags.Elements()) > 0 && (markers || isSet(m.AbortUploadsDays)):
		return "cannot have tags with expire_delete_markers or abort_uploads_after_days"
	case isSet(m.LargerThan) && isSet(m.SmallerThan) && m.LargerThan.ValueInt64() >= m.SmallerThan.ValueInt64():
		return "needs a size_greater_than below its size_less_than"
	}
	return ""
}

func expandLifecycleRule(m lifecycleRuleModel) s3.Rule {
	expireOn, _ := time.Parse(time.DateOnly, m.ExpireOn.ValueString()) // It is zero for null.
	return s3.Rule{
		ID:      m.ID.ValueString(),
		Enabled: m.Enabled.ValueBool(),
		Filter: s3.Filter{
			Prefix:      m.Prefix.ValueString(),
			Tags:        convert.StringMap(m.Tags),
			LargerThan:  m.LargerThan.ValueInt64(),
			SmallerThan: m.SmallerThan.ValueInt64(),
		},
		ExpireDays:       m.ExpireDays.ValueInt64(),
		ExpireOn:         expireOn,
		ExpireMarkers:    m.ExpireMarkers.ValueBool(),
		NoncurrentDays:   m.NoncurrentDays.ValueInt64(),
		NoncurrentKept:   m.NoncurrentKept.ValueInt64(),
		AbortUploadsDays: m.AbortUploadsDays.ValueInt64(),
		Transition:       s3.Transition{Days: m.TransitionDays.ValueInt64(), StorageClass: m.TransitionClass.ValueString()},
		NoncurrentTransition: s3.Transition{
			Days: m.NoncurrentTransitionDays.ValueInt64(), StorageClass: m.NoncurrentTransitionClass.ValueString(),
		},
	}
}

func flattenLifecycleRule(rule s3.Rule, m *lifecycleRuleModel) {
	m.ID, m.Enabled = types.StringValue(rule.ID), types.BoolValue(rule.Enabled)
	m.Prefix, m.Tags = convert.OptionalString(m.Prefix, rule.Prefix), convert.OptionalMap(m.Tags, rule.Tags)
	m.LargerThan, m.SmallerThan = optionalCount(rule.LargerThan), optionalCount(rule.SmallerThan)
	m.ExpireDays, m.ExpireOn = optionalCount(rule.ExpireDays), types.StringNull()
	if !rule.ExpireOn.IsZero() {
		m.ExpireOn = types.StringValue(rule.ExpireOn.Format(time.DateOnly))
	}
	m.ExpireMarkers = types.BoolValue(rule.ExpireMarkers)
	m.NoncurrentDays, m.NoncurrentKept = optionalCount(rule.NoncurrentDays), optionalCount(rule.NoncurrentKept)
	m.AbortUploadsDays = optionalCount(rule.AbortUploadsDays)
	m.TransitionDays = optionalCount(rule.Transition.Days)
	m.TransitionClass = convert.StringOrNull(rule.Transition.StorageClass)
	m.NoncurrentTransitionDays = optionalCount(rule.NoncurrentTransition.Days)
	m.NoncurrentTransitionClass = convert.StringOrNull(rule.NoncurrentTransition.StorageClass)
}
