# What the derived matrices were made from, in their publishers' formats. No checksum is known for these.

# $(call from,SET,OWNER/REPOSITORY,COMMIT,PATHS) fetches each path to SET/sources/REPOSITORY/PATH.
from = $(foreach path,$4,$(call download,$1/sources/$(notdir $2)/$(path),$(GITHUB)/$2/$3/$(path)))
each = $(patsubst %,$1,$2)

$(call from,rinn,mahmoodlab/PORPOISE,3390dc40e159, \
  $(call each,datasets_csv_mutsig/tcga_%_all_clean.csv.zip,brca coadread hnsc kirc kirp lihc luad lusc stad))
$(call from,rinn,Haocan223/MetaGSCA,7d51dbd863ea,$(call each,data/%.RData,BRCA COAD HNSC KIRC KIRP LIHC LUAD LUSC STAD))
$(call from,rinn,PoisonAlien/TCGAmutations,3474e3412cfa, \
  $(call each,inst/extdata/MC3/%.RDs,HNSC KIRC KIRP LIHC) $(call each,inst/extdata/Firehose/%.RDs,COAD LUAD LUSC STAD))
$(call from,rinn,PoisonAlien/TCGAmutations,55e74d26fd2b,inst/extdata/MC3/BRCA.RDs)
$(call from,rinn,CCICB/TCGAgisticDB,6b926d38bf01, \
  $(call each,inst/gistic_rds/%_Firehose.cnlevel_deep.rds,BRCA COAD HNSC KIRC KIRP LIHC LUAD LUSC STAD))
$(call from,rinn,PoisonAlien/maftools,c8ff3283f739,inst/extdata/BP_SMGs.txt.gz inst/extdata/oncogenic_sig_patwhays.tsv)
$(call from,rinn,young-jon/rinn,f49ea889a1f0,$(call each,data/%_simdata3_or.csv,x y) \
  $(call each,data/%_simdata4_andorxor.csv,x y))
$(call download,rinn/sources/tao_2020.tar.gz,$(CMU)/~yifengt/paper/2019a/data.tar.gz)

$(call download,vnn/sources/drugcell_all.txt.gz,$(DRUGCELL)/downloads/drugcell_all.txt)
$(call from,vnn,idekerlab/DrugCell,c507e1d821,data/cell2mutation.txt)
$(call from,vnn,sbenfatto/PARIS,179b67a58b,data/mynewmut.rda)
$(call from,vnn,EJIUB/ParsVNN,99ebb22ff1,data/drugcell_LUNG_test.txt)
$(call from,vnn,Leadlegend/DrugCell,b1613bfbe1,data/drugcell_rlipp.txt)
$(call from,vnn,laichunguang1/drugcell_related,7d04bd5754,$(call each,data/sample/split52/drugcell_val%.txt,1 2 3 4 5))
$(call from,vnn,zwa2/XMR,e1e9db0b20,data/TNBC_cell_drug_pair.txt)
$(call from,vnn,Sage-Bionetworks/polypharmacology-db,4198c91685, \
  $(call each,Data/%.rds,drugresp drugresp_sang ctrpstructures))
$(call from,vnn,TasbasMN/mirscribe-vcf,1f5187e392,data/intogen/Compendium_Cancer_Genes.tsv)
$(call from,vnn,idekerlab/G2PT,fc13abd59d,GO_files/goID_2_name.tab)
$(call from,vnn,PoisonAlien/TCGAmutations,3474e3412cfa, \
  $(call each,inst/extdata/Firehose/%.RDs,STAD BRCA) $(call each,inst/extdata/MC3/%.RDs,PAAD KICH KIRC KIRP LIHC))

$(call from,cevae,PoisonAlien/TCGAmutations,3474e3412cfa, \
  $(call each,inst/extdata/Firehose/%.RDs,BLCA BRCA HNSC KIRC KIRP LIHC LUAD LUSC))
$(call from,cevae,mahmoodlab/SurvPath,3f73ddd6705e,datasets_csv/raw_rna_data/xena/blca/rna_clean.csv)
$(call from,cevae,mahmoodlab/PORPOISE,3390dc40e159, \
  $(call each,datasets_csv_mutsig/tcga_%_all_clean.csv.zip,brca hnsc kirc kirp lihc luad lusc))
$(call from,cevae,Haocan223/MetaGSCA,7d51dbd863ea,$(call each,data/%.RData,BRCA HNSC KIRC KIRP LIHC LUAD LUSC))
$(call from,cevae,zqfang/GSEApy,08cb2b689def,tests/data/c2.cp.kegg.v7.5.1.symbols.gmt \
  tests/extdata/h.all.v7.0.symbols.gmt tests/extdata/enrichr.GO_Biological_Process_2021.gmt)
$(call from,cevae,pathwayforte/results,530fd21daef3,input/gmt_files/msigdb_reactome.gmt)
$(call from,cevae,AMLab-Amsterdam/CEVAE,9081f863e24c,$(call each,datasets/IHDP/csv/ihdp_npci_%.csv,1 2 3 4 5 6 7 8 9 10))

$(call from,cae,RTCGA/RTCGA.miRNASeq,9b92779f9509, \
  $(call each,data/%.miRNASeq.rda,BRCA CHOL COAD KICH KIRC KIRP LIHC LUAD LUSC PRAD READ THCA))
$(call from,cae,gevaertlab/lncRNA_pancancer,4d579f34d8c1,$(call each,%_lncRNA.txt,ACC CHOL DLBC KICH MESO SKCM UVM))
$(call from,cae,RTCGA/RTCGA.rnaseq,0a073b7ee225,$(call each,data/%.rnaseq.rda,ACC CHOL DLBC UCS UVM))
$(call from,cae,openbiox/UCSCXenaShiny,e012e4a3e777,data/tcga_surv.rda data/tcga_clinical.rda)
$(call from,cae,lasso-net/lassonet,f2bf7d21274b,examples/Data_Cortex_Nuclear.csv)
$(call from,cae,jundongl/scikit-feature,48cffad4e88f,skfeature/data/Isolet.mat skfeature/data/COIL20.mat)
supplement = $(call download,cae/sources/mrCAE/Supplementary_$1.xlsx, \
  $(GITHUB)/pwaabdullah/mrCAE/365006029ec2/Supplementary_$1_$2.xlsx)
$(call supplement,3,Top%20128%20lncRNAs)
$(call supplement,5,Cancer-specific%20known%20lncRNAs)
$(call supplement,6,Hallmark%20lncRNAs)
$(call supplement,7,Drug-lncRNA%20network)

$(call from,loa,sbslee/pypgx-bundle,919279ac733d,$(call each,1kgp/GRCh37/%.vcf.gz, \
  ABCB1 ABCG2 CACNA1S CFTR COMT CYP17A1 CYP19A1 CYP1A1 CYP1A2 CYP1B1 CYP26A1 CYP2A13 CYP2A6 CYP2B6 CYP2C19 CYP2C8 \
  CYP2C9 CYP2D6 CYP2E1 CYP2F1 CYP2J2 CYP2R1 CYP2S1 CYP2W1 CYP3A4 CYP3A43 CYP3A5 CYP3A7 CYP4A11 CYP4A22 CYP4B1 CYP4F2 \
  DPYD F5 G6PD GSTM1 GSTP1 IFNL3 MTHFR NAT1 NAT2 NUDT15 POR PTGIS RYR1 SLC15A2 SLC22A2 SLCO1B1 SLCO1B3 SLCO2B1 SULT1A1 \
  TBXAS1 TPMT UGT1A1 UGT1A4 UGT2B15 UGT2B7 VKORC1 XPC))
$(call from,loa,generality/Kinship-testing,aead25f8a7aa,integrated_call_samples_v3.20130502.ALL.panel)
$(call download,loa/sources/Homo_sapiens.GRCh37.75.gtf.gz, \
  $(ENSEMBL)/pub/release-75/gtf/homo_sapiens/Homo_sapiens.GRCh37.75.gtf.gz)
