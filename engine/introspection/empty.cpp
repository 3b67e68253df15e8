// The catalogs of features that Freshet lacks, and the functions about them. Tools join and call these whether or not
// they find anything.

#include "engine/introspection/function_support.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

template <class... Arguments>
MaybeText no_text(Arguments... /*arguments*/) {
  return std::nullopt;
}

template <class... Arguments>
bool never(Arguments... /*arguments*/) {
  return false;
}

template <class Result>
Result nothing(Oid /*object*/) {
  return {};
}

functions::Generator<RegClass> no_relations(RegClass /*relation*/) {
  return [](CallContext& /*context*/) { return functions::NextRow<RegClass>(); };
}

Oid no_schema() { return {}; }
functions::Void release_no_locks() { return {}; }

constexpr Definition kDefinitions[] = {
    {826, "pg_default_acl", "oid defaclrole defaclnamespace oid, defaclobjtype char, defaclacl _text"},
    {1417, "pg_foreign_server",
     "oid oid, srvname name, srvowner srvfdw oid, srvtype srvversion text?, srvacl srvoptions _text?"},
    {1418, "pg_user_mapping", "oid umuser umserver oid, umoptions _text?"},
    {2224, "pg_sequence", "seqrelid seqtypid oid, seqstart seqincrement seqmax seqmin seqcache int8, seqcycle bool"},
    {2328, "pg_foreign_data_wrapper",
     "oid oid, fdwname name, fdwowner fdwhandler fdwvalidator oid, fdwacl fdwoptions _text?"},
    {2607, "pg_conversion",
     "oid oid, conname name, connamespace conowner oid, conforencoding contoencoding int4, conproc regproc, "
     "condefault bool"},
    {2611, "pg_inherits", "inhrelid inhparent oid, inhseqno int4, inhdetachpending bool"},
    {2616, "pg_opclass",
     "oid opcmethod oid, opcname name, opcnamespace opcowner opcfamily opcintype oid, opcdefault bool, opckeytype "
     "oid"},
    {2620, "pg_trigger",
     "oid tgrelid tgparentid oid, tgname name, tgfoid oid, tgtype int2, tgenabled char, tgisinternal bool, "
     "tgconstrrelid tgconstrindid tgconstraint oid, tgdeferrable tginitdeferred bool, tgnargs int2, tgattr "
     "int2vector, tgargs bytea, tgqual text?, tgoldtable tgnewtable name?"},
    {2753, "pg_opfamily", "oid opfmethod oid, opfname name, opfnamespace opfowner oid"},
    {2964, "pg_db_role_setting", "setdatabase setrole oid, setconfig _text?"},
    {2995, "pg_largeobject_metadata", "oid lomowner oid, lomacl _text?"},
    {3079, "pg_extension",
     "oid oid, extname name, extowner extnamespace oid, extrelocatable bool, extversion text, extconfig _oid?, "
     "extcondition _text?"},
    {3118, "pg_foreign_table", "ftrelid ftserver oid, ftoptions _text?"},
    {3256, "pg_policy",
     "oid oid, polname name, polrelid oid, polcmd char, polpermissive bool, polroles _oid, polqual polwithcheck "
     "text?"},
    {3350, "pg_partitioned_table",
     "partrelid oid, partstrat char, partnatts int2, partdefid oid, partattrs int2vector, partclass partcollation "
     "oidvector, partexprs text?"},
    {3381, "pg_statistic_ext",
     "oid stxrelid oid, stxname name, stxnamespace stxowner oid, stxstattarget int4, stxkeys int2vector, stxkind "
     "_char, stxexprs text?"},
    {3466, "pg_event_trigger", "oid oid, evtname evtevent name, evtowner evtfoid oid, evtenabled char, evttags _text?"},
    {3501, "pg_enum", "oid enumtypid oid, enumsortorder float4, enumlabel name"},
    {3541, "pg_range", "rngtypid rngsubtype rngmultitypid rngcollation rngsubopc oid, rngcanonical rngsubdiff regproc"},
    {3596, "pg_seclabel", "objoid classoid oid, objsubid int4, provider label text"},
    {3600, "pg_ts_dict", "oid oid, dictname name, dictnamespace dictowner dicttemplate oid, dictinitoption text?"},
    {3601, "pg_ts_parser",
     "oid oid, prsname name, prsnamespace oid, prsstart prstoken prsend prsheadline prslextype regproc"},
    {3602, "pg_ts_config", "oid oid, cfgname name, cfgnamespace cfgowner cfgparser oid"},
    {3764, "pg_ts_template", "oid oid, tmplname name, tmplnamespace oid, tmplinit tmpllexize regproc"},
    {6100, "pg_subscription",
     "oid subdbid oid, subskiplsn text, subname name, subowner oid, subenabled subbinary substream bool, "
     "subtwophasestate char, subdisableonerr bool, subconninfo text, subslotname name?, subsynccommit text, "
     "subpublications _text"},
    {6104, "pg_publication",
     "oid oid, pubname name, pubowner oid, puballtables pubinsert pubupdate pubdelete pubtruncate pubviaroot bool"},
    {6106, "pg_publication_rel", "oid prpubid prrelid oid, prqual text?, prattrs int2vector?"},
    {6237, "pg_publication_namespace", "oid pnpubid pnnspid oid"},
    {6243, "pg_parameter_acl", "oid oid, parname text, paracl _text?"},
    {12018, "pg_policies",
     "schemaname tablename policyname name, permissive text, roles _name, cmd qual with_check text"},
    {12023, "pg_rules", "schemaname tablename rulename name, definition text"},
    {12048, "pg_sequences",
     "schemaname sequencename sequenceowner name, data_type regtype, start_value min_value max_value increment_by "
     "int8, cycle bool, cache_size last_value int8"},
    {12053, "pg_stats",
     "schemaname tablename attname name, inherited bool, null_frac float4, avg_width int4, n_distinct float4, "
     "most_common_vals _text, most_common_freqs _float4, histogram_bounds _text, correlation float4, "
     "most_common_elems _text, most_common_elem_freqs elem_count_histogram _float4"},
    {12068, "pg_publication_tables", "pubname schemaname tablename name, attnames _name, rowfilter text"},
    {12073, "pg_locks",
     "locktype text, database relation oid, page int4, tuple int2, virtualxid text, transactionid classid objid oid, "
     "objsubid int2, virtualtransaction text, pid int4, mode text, granted fastpath bool, waitstart timestamptz"},
    {12081, "pg_available_extensions", "name name, default_version installed_version comment text"},
    {12090, "pg_prepared_xacts", "transaction oid, gid text, prepared timestamptz, owner database name"},
    {12227, "pg_stat_replication",
     "pid int4, usesysid oid, usename name, application_name client_addr client_hostname text, client_port int4, "
     "backend_start timestamptz, backend_xmin oid, state sent_lsn write_lsn flush_lsn replay_lsn text, write_lag "
     "flush_lag replay_lag interval, sync_priority int4, sync_state text, reply_time timestamptz"},
    {12257, "pg_replication_slots",
     "slot_name plugin name, slot_type text, datoid oid, database name, temporary active bool, active_pid int4, xmin "
     "catalog_xmin oid, restart_lsn confirmed_flush_lsn wal_status text, safe_wal_size int8, two_phase bool"},
    {12327, "pg_user_mappings", "umid srvid oid, srvname name, umuser oid, usename name, umoptions _text"},
    {13339, "referential_constraints",
     "constraint_catalog constraint_schema constraint_name unique_constraint_catalog unique_constraint_schema "
     "unique_constraint_name name, match_option update_rule delete_rule varchar"},
    {13386, "sequences",
     "sequence_catalog sequence_schema sequence_name name, data_type varchar, numeric_precision "
     "numeric_precision_radix numeric_scale int4, start_value minimum_value maximum_value increment cycle_option "
     "varchar"},
    {13440, "triggers",
     "trigger_catalog trigger_schema trigger_name name, event_manipulation varchar, event_object_catalog "
     "event_object_schema event_object_table name, action_order int4, action_condition action_statement "
     "action_orientation action_timing varchar, action_reference_old_table action_reference_new_table "
     "action_reference_old_row action_reference_new_row name, created timestamptz"},
    {13541, "foreign_tables",
     "foreign_table_catalog foreign_table_schema foreign_table_name foreign_server_catalog foreign_server_name name"},
};

}  // namespace

Definitions empty_relations() { return kDefinitions; }

void add_empty_functions(Registry& registry) {
  for (const char* name : {"pg_get_partkeydef", "pg_get_partition_constraintdef", "pg_get_statisticsobjdef",
                           "pg_get_statisticsobjdef_columns", "pg_get_triggerdef", "pg_relation_filepath"}) {
    registry.add<no_text<Oid>>(name);
  }
  registry.add<no_text<Oid, bool>>("pg_get_triggerdef");
  registry.add<no_text<Text, Text>>("pg_get_serial_sequence");
  registry.add<never<>>("pg_is_in_recovery");
  registry.add<never<Oid>>("pg_is_other_temp_schema");
  registry.add<never<RegClass>>("pg_relation_is_publishable");
  registry.add<nothing<String>>("pg_tablespace_location");
  registry.add<nothing<int64_t>>("pg_stat_get_numscans");
  registry.add<no_schema>("pg_my_temp_schema");
  registry.add<release_no_locks>("pg_advisory_unlock_all");
  registry.add_set_function<no_relations>("pg_partition_ancestors", {"relid"});
}

}  // namespace freshet::introspection
