# Made by `snakemake dvc_yaml` from the rules and params.yaml. Do not edit.
stages:
  stamp_jobs:
    cmd: snakemake --quiet all -- dvc_stamps
    deps:
    - Snakefile
    - rules
    - workflow
    - data
    - review/phrases.csv
    params:
    - params.yaml: null
    outs:
    - dvc_stamps.json:
        cache: false
        persist: true
  apply_protocol-demo_h-masked-1:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/dataset/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.apply_protocol-demo_h-masked-1
    outs:
    - results/demo_h/masked/run1/dataset
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvZGF0YXNldC9tYW5pZmVzdC5qc29u
  apply_protocol-demo_h-unseen_course-1:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/dataset/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.apply_protocol-demo_h-unseen_course-1
    outs:
    - results/demo_h/unseen_course/run1/dataset
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL2RhdGFzZXQvbWFuaWZlc3QuanNvbg==
  apply_protocol-demo_l-masked-1:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/dataset/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.apply_protocol-demo_l-masked-1
    outs:
    - results/demo_l/masked/run1/dataset
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvZGF0YXNldC9tYW5pZmVzdC5qc29u
  apply_protocol-demo_l-unseen_course-1:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/dataset/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.apply_protocol-demo_l-unseen_course-1
    outs:
    - results/demo_l/unseen_course/run1/dataset
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL2RhdGFzZXQvbWFuaWZlc3QuanNvbg==
  break_down_best-demo_diary:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/contexts/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/models/mixture_tw
    - results/diaries/demo_diary/models/mixture
    - results/diaries/demo_diary/models/fpmc
    - results/diaries/demo_diary/models/nmf
    - results/diaries/demo_diary/models/hpf
    - results/diaries/demo_diary/models/lda
    - results/diaries/demo_diary/models/global
    - results/diaries/demo_diary/models/personal
    - results/diaries/demo_diary/models/tifu_knn
    - results/diaries/demo_diary/models/habit
    params:
    - dvc_stamps.json:
      - jobs.break_down_best-demo_diary
    outs:
    - results/diaries/demo_diary/contexts
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvY29udGV4dHMvbWFuaWZlc3QuanNvbg==
  clean_diary-demo_diary:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/cleaned/manifest.json
    deps:
    - results/diaries/demo_diary/read
    params:
    - dvc_stamps.json:
      - jobs.clean_diary-demo_diary
    outs:
    - results/diaries/demo_diary/cleaned
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvY2xlYW5lZC9tYW5pZmVzdC5qc29u
  compare_patterns-demo_diary:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/agreement/manifest.json
    deps:
    - results/diaries/demo_diary/patterns/pca
    - results/diaries/demo_diary/patterns/nmf
    - results/diaries/demo_diary/patterns/doc2vec_users
    - results/diaries/demo_diary/patterns/doc2vec_meals
    - results/diaries/demo_diary/patterns/doc2vec_pooled
    - results/diaries/demo_diary/patterns/lda
    params:
    - dvc_stamps.json:
      - jobs.compare_patterns-demo_diary
    outs:
    - results/diaries/demo_diary/agreement
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvYWdyZWVtZW50L21hbmlmZXN0Lmpzb24=
  compare_predictors-demo_diary:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/comparison/manifest.json
    deps:
    - results/diaries/demo_diary/models/mixture_tw
    - results/diaries/demo_diary/models/mixture
    - results/diaries/demo_diary/models/fpmc
    - results/diaries/demo_diary/models/nmf
    - results/diaries/demo_diary/models/hpf
    - results/diaries/demo_diary/models/lda
    - results/diaries/demo_diary/models/global
    - results/diaries/demo_diary/models/personal
    - results/diaries/demo_diary/models/tifu_knn
    - results/diaries/demo_diary/models/habit
    params:
    - dvc_stamps.json:
      - jobs.compare_predictors-demo_diary
    outs:
    - results/diaries/demo_diary/comparison
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvY29tcGFyaXNvbi9tYW5pZmVzdC5qc29u
  cut_windows-demo_diary:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/windows/manifest.json
    deps:
    - results/diaries/demo_diary/core
    params:
    - dvc_stamps.json:
      - jobs.cut_windows-demo_diary
    outs:
    - results/diaries/demo_diary/windows
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvd2luZG93cy9tYW5pZmVzdC5qc29u
  filter_core-demo_h:
    cmd: snakemake --quiet all -- results/demo_h/core/manifest.json
    deps:
    - results/demo_h/mining
    params:
    - dvc_stamps.json:
      - jobs.filter_core-demo_h
    outs:
    - results/demo_h/core
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvY29yZS9tYW5pZmVzdC5qc29u
  filter_core-demo_l:
    cmd: snakemake --quiet all -- results/demo_l/core/manifest.json
    deps:
    - results/demo_l/mining
    params:
    - dvc_stamps.json:
      - jobs.filter_core-demo_l
    outs:
    - results/demo_l/core
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvY29yZS9tYW5pZmVzdC5qc29u
  filter_diary-demo_diary:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/core/manifest.json
    deps:
    - results/diaries/demo_diary/cleaned
    params:
    - dvc_stamps.json:
      - jobs.filter_diary-demo_diary
    outs:
    - results/diaries/demo_diary/core
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvY29yZS9tYW5pZmVzdC5qc29u
  find_patterns-demo_diary-doc2vec_meals:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/patterns/doc2vec_meals/manifest.json
    deps:
    - results/diaries/demo_diary/cleaned
    params:
    - dvc_stamps.json:
      - jobs.find_patterns-demo_diary-doc2vec_meals
    outs:
    - results/diaries/demo_diary/patterns/doc2vec_meals
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvcGF0dGVybnMvZG9jMnZlY19tZWFscy9tYW5pZmVzdC5qc29u
  find_patterns-demo_diary-doc2vec_pooled:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/patterns/doc2vec_pooled/manifest.json
    deps:
    - results/diaries/demo_diary/cleaned
    params:
    - dvc_stamps.json:
      - jobs.find_patterns-demo_diary-doc2vec_pooled
    outs:
    - results/diaries/demo_diary/patterns/doc2vec_pooled
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvcGF0dGVybnMvZG9jMnZlY19wb29sZWQvbWFuaWZlc3QuanNvbg==
  find_patterns-demo_diary-doc2vec_users:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/patterns/doc2vec_users/manifest.json
    deps:
    - results/diaries/demo_diary/cleaned
    params:
    - dvc_stamps.json:
      - jobs.find_patterns-demo_diary-doc2vec_users
    outs:
    - results/diaries/demo_diary/patterns/doc2vec_users
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvcGF0dGVybnMvZG9jMnZlY191c2Vycy9tYW5pZmVzdC5qc29u
  find_patterns-demo_diary-lda:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/patterns/lda/manifest.json
    deps:
    - results/diaries/demo_diary/cleaned
    params:
    - dvc_stamps.json:
      - jobs.find_patterns-demo_diary-lda
    outs:
    - results/diaries/demo_diary/patterns/lda
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvcGF0dGVybnMvbGRhL21hbmlmZXN0Lmpzb24=
  find_patterns-demo_diary-nmf:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/patterns/nmf/manifest.json
    deps:
    - results/diaries/demo_diary/cleaned
    params:
    - dvc_stamps.json:
      - jobs.find_patterns-demo_diary-nmf
    outs:
    - results/diaries/demo_diary/patterns/nmf
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvcGF0dGVybnMvbm1mL21hbmlmZXN0Lmpzb24=
  find_patterns-demo_diary-pca:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/patterns/pca/manifest.json
    deps:
    - results/diaries/demo_diary/cleaned
    params:
    - dvc_stamps.json:
      - jobs.find_patterns-demo_diary-pca
    outs:
    - results/diaries/demo_diary/patterns/pca
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvcGF0dGVybnMvcGNhL21hbmlmZXN0Lmpzb24=
  generate_diary:
    cmd: snakemake --quiet all -- results/generated/diary/mfp-diaries.tsv
    params:
    - dvc_stamps.json:
      - jobs.generate_diary
    outs:
    - results/generated/diary/mfp-diaries.tsv
    - results/generated/diary/profiles.csv
    - results/generated/diary/SYNTHETIC.txt
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvZGlhcnkvbWZwLWRpYXJpZXMudHN2
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvZGlhcnkvcHJvZmlsZXMuY3N2
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvZGlhcnkvU1lOVEhFVElDLnR4dA==
  generate_dumps:
    cmd: snakemake --quiet all -- results/generated/recipes/allrecipes/raw-data_recipe.csv
    params:
    - dvc_stamps.json:
      - jobs.generate_dumps
    outs:
    - results/generated/recipes/allrecipes/raw-data_recipe.csv
    - results/generated/recipes/allrecipes/raw-data_interaction.csv
    - results/generated/recipes/allrecipes/SYNTHETIC.txt
    - results/generated/recipes/foodcom/RAW_recipes.csv
    - results/generated/recipes/foodcom/RAW_interactions.csv
    - results/generated/recipes/foodcom/SYNTHETIC.txt
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvcmVjaXBlcy9hbGxyZWNpcGVzL3Jhdy1kYXRhX3JlY2lwZS5jc3Y=
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvcmVjaXBlcy9hbGxyZWNpcGVzL3Jhdy1kYXRhX2ludGVyYWN0aW9uLmNzdg==
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvcmVjaXBlcy9hbGxyZWNpcGVzL1NZTlRIRVRJQy50eHQ=
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvcmVjaXBlcy9mb29kY29tL1JBV19yZWNpcGVzLmNzdg==
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvcmVjaXBlcy9mb29kY29tL1JBV19pbnRlcmFjdGlvbnMuY3N2
    - .snakemake/metadata/cmVzdWx0cy9nZW5lcmF0ZWQvcmVjaXBlcy9mb29kY29tL1NZTlRIRVRJQy50eHQ=
  label_courses-demo:
    cmd: snakemake --quiet all -- results/builds/demo/courses/manifest.json
    deps:
    - results/dumps/demo_allrecipes
    - results/builds/demo/review
    params:
    - dvc_stamps.json:
      - jobs.label_courses-demo
    outs:
    - results/builds/demo/courses
    - .snakemake/metadata/cmVzdWx0cy9idWlsZHMvZGVtby9jb3Vyc2VzL21hbmlmZXN0Lmpzb24=
  learn_phrases-demo:
    cmd: snakemake --quiet all -- results/builds/demo/phrases/manifest.json
    deps:
    - results/dumps/demo_foodcom
    params:
    - dvc_stamps.json:
      - jobs.learn_phrases-demo
    outs:
    - results/builds/demo/phrases
    - .snakemake/metadata/cmVzdWx0cy9idWlsZHMvZGVtby9waHJhc2VzL21hbmlmZXN0Lmpzb24=
  make_audit:
    cmd: snakemake --quiet all -- results/audit.csv
    deps:
    - results/demo_h/dataset
    - results/demo_h/masked/run1/dataset
    - results/demo_h/unseen_course/run1/dataset
    - results/demo_l/dataset
    - results/demo_l/masked/run1/dataset
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.make_audit
    outs:
    - results/audit.csv
    - .snakemake/metadata/cmVzdWx0cy9hdWRpdC5jc3Y=
  make_report:
    cmd: snakemake --quiet all -- results/report.html
    deps:
    - results/table3.csv
    - results/table4.csv
    - results/table5.csv
    - results/table6.csv
    - results/table6_protocols.csv
    - results/table7.csv
    - results/table8.csv
    - results/audit.csv
    - results/diaries/demo_diary/repeats
    - results/diaries/demo_diary/windows
    - results/diaries/demo_diary/comparison
    - results/diaries/demo_diary/contexts
    - results/diaries/demo_diary/agreement
    - results/diaries/demo_diary/patterns/pca
    - results/diaries/demo_diary/patterns/nmf
    - results/diaries/demo_diary/patterns/doc2vec_users
    - results/diaries/demo_diary/patterns/doc2vec_meals
    - results/diaries/demo_diary/patterns/doc2vec_pooled
    - results/diaries/demo_diary/patterns/lda
    - results/demo_h/dataset
    - results/demo_l/dataset
    - results/demo_h/released/health/crosscbr
    - results/demo_h/unseen_course/health/completion
    - results/demo_l/released/health/crosscbr
    - results/demo_l/unseen_course/health/completion
    params:
    - dvc_stamps.json:
      - jobs.make_report
    outs:
    - results/report.html
    - results/report
    - .snakemake/metadata/cmVzdWx0cy9yZXBvcnQuaHRtbA==
    - .snakemake/metadata/cmVzdWx0cy9yZXBvcnQ=
  make_table3:
    cmd: snakemake --quiet all -- results/table3.csv
    deps:
    - results/demo_h/dataset
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.make_table3
    outs:
    - results/table3.csv
    - .snakemake/metadata/cmVzdWx0cy90YWJsZTMuY3N2
  make_table4:
    cmd: snakemake --quiet all -- results/table4.csv
    deps:
    - results/demo_h/dataset
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.make_table4
    outs:
    - results/table4.csv
    - .snakemake/metadata/cmVzdWx0cy90YWJsZTQuY3N2
  make_table5:
    cmd: snakemake --quiet all -- results/table5.csv
    deps:
    - results/demo_h/dataset
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.make_table5
    outs:
    - results/table5.csv
    - .snakemake/metadata/cmVzdWx0cy90YWJsZTUuY3N2
  make_table6:
    cmd: snakemake --quiet all -- results/table6.csv
    deps:
    - results/demo_h/released/run1/models/cfr
    - results/demo_h/released/run1/models/course_level
    - results/demo_h/released/run1/models/meal_level
    - results/demo_h/released/run1/models/bgcn
    - results/demo_h/released/run1/models/dam
    - results/demo_h/released/run1/models/hypermbr
    - results/demo_h/released/run1/models/crosscbr
    - results/demo_h/released/run1/models/multicbr
    - results/demo_h/released/run1/models/completion
    - results/demo_h/released/run1/models/popularity
    - results/demo_h/released/run1/models/lookup
    - results/demo_l/released/run1/models/cfr
    - results/demo_l/released/run1/models/course_level
    - results/demo_l/released/run1/models/meal_level
    - results/demo_l/released/run1/models/bgcn
    - results/demo_l/released/run1/models/dam
    - results/demo_l/released/run1/models/hypermbr
    - results/demo_l/released/run1/models/crosscbr
    - results/demo_l/released/run1/models/multicbr
    - results/demo_l/released/run1/models/completion
    - results/demo_l/released/run1/models/popularity
    - results/demo_l/released/run1/models/lookup
    params:
    - dvc_stamps.json:
      - jobs.make_table6
    outs:
    - results/table6.csv
    - .snakemake/metadata/cmVzdWx0cy90YWJsZTYuY3N2
  make_table6_protocols:
    cmd: snakemake --quiet all -- results/table6_protocols.csv
    deps:
    - results/demo_h/masked/run1/models/cfr
    - results/demo_h/masked/run1/models/course_level
    - results/demo_h/masked/run1/models/meal_level
    - results/demo_h/masked/run1/models/bgcn
    - results/demo_h/masked/run1/models/dam
    - results/demo_h/masked/run1/models/hypermbr
    - results/demo_h/masked/run1/models/crosscbr
    - results/demo_h/masked/run1/models/multicbr
    - results/demo_h/masked/run1/models/completion
    - results/demo_h/masked/run1/models/popularity
    - results/demo_h/masked/run1/models/lookup
    - results/demo_h/unseen_course/run1/models/cfr
    - results/demo_h/unseen_course/run1/models/course_level
    - results/demo_h/unseen_course/run1/models/meal_level
    - results/demo_h/unseen_course/run1/models/bgcn
    - results/demo_h/unseen_course/run1/models/dam
    - results/demo_h/unseen_course/run1/models/hypermbr
    - results/demo_h/unseen_course/run1/models/crosscbr
    - results/demo_h/unseen_course/run1/models/multicbr
    - results/demo_h/unseen_course/run1/models/completion
    - results/demo_h/unseen_course/run1/models/popularity
    - results/demo_h/unseen_course/run1/models/lookup
    - results/demo_l/masked/run1/models/cfr
    - results/demo_l/masked/run1/models/course_level
    - results/demo_l/masked/run1/models/meal_level
    - results/demo_l/masked/run1/models/bgcn
    - results/demo_l/masked/run1/models/dam
    - results/demo_l/masked/run1/models/hypermbr
    - results/demo_l/masked/run1/models/crosscbr
    - results/demo_l/masked/run1/models/multicbr
    - results/demo_l/masked/run1/models/completion
    - results/demo_l/masked/run1/models/popularity
    - results/demo_l/masked/run1/models/lookup
    - results/demo_l/unseen_course/run1/models/cfr
    - results/demo_l/unseen_course/run1/models/course_level
    - results/demo_l/unseen_course/run1/models/meal_level
    - results/demo_l/unseen_course/run1/models/bgcn
    - results/demo_l/unseen_course/run1/models/dam
    - results/demo_l/unseen_course/run1/models/hypermbr
    - results/demo_l/unseen_course/run1/models/crosscbr
    - results/demo_l/unseen_course/run1/models/multicbr
    - results/demo_l/unseen_course/run1/models/completion
    - results/demo_l/unseen_course/run1/models/popularity
    - results/demo_l/unseen_course/run1/models/lookup
    params:
    - dvc_stamps.json:
      - jobs.make_table6_protocols
    outs:
    - results/table6_protocols.csv
    - .snakemake/metadata/cmVzdWx0cy90YWJsZTZfcHJvdG9jb2xzLmNzdg==
  make_table7:
    cmd: snakemake --quiet all -- results/table7.csv
    deps:
    - results/demo_h/released/run1/models/cfr
    - results/demo_h/released/run1/models/course_level
    - results/demo_h/released/run1/models/meal_level
    - results/demo_h/released/run1/models/bgcn
    - results/demo_h/released/run1/models/dam
    - results/demo_h/released/run1/models/hypermbr
    - results/demo_h/released/run1/models/crosscbr
    - results/demo_h/released/run1/models/multicbr
    - results/demo_h/released/run1/models/completion
    - results/demo_h/released/run1/models/popularity
    - results/demo_h/released/run1/models/lookup
    - results/demo_l/released/run1/models/cfr
    - results/demo_l/released/run1/models/course_level
    - results/demo_l/released/run1/models/meal_level
    - results/demo_l/released/run1/models/bgcn
    - results/demo_l/released/run1/models/dam
    - results/demo_l/released/run1/models/hypermbr
    - results/demo_l/released/run1/models/crosscbr
    - results/demo_l/released/run1/models/multicbr
    - results/demo_l/released/run1/models/completion
    - results/demo_l/released/run1/models/popularity
    - results/demo_l/released/run1/models/lookup
    params:
    - dvc_stamps.json:
      - jobs.make_table7
    outs:
    - results/table7.csv
    - .snakemake/metadata/cmVzdWx0cy90YWJsZTcuY3N2
  make_table8:
    cmd: snakemake --quiet all -- results/table8.csv
    deps:
    - results/demo_h/released/health/crosscbr
    - results/demo_h/unseen_course/health/completion
    - results/demo_l/released/health/crosscbr
    - results/demo_l/unseen_course/health/completion
    params:
    - dvc_stamps.json:
      - jobs.make_table8
    outs:
    - results/table8.csv
    - .snakemake/metadata/cmVzdWx0cy90YWJsZTguY3N2
  measure_repeats-demo_diary:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/repeats/manifest.json
    deps:
    - results/diaries/demo_diary/core
    params:
    - dvc_stamps.json:
      - jobs.measure_repeats-demo_diary
    outs:
    - results/diaries/demo_diary/repeats
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvcmVwZWF0cy9tYW5pZmVzdC5qc29u
  mine_pairs-demo_h:
    cmd: snakemake --quiet all -- results/demo_h/mining/manifest.json
    deps:
    - results/builds/demo/sessions
    - results/builds/demo/likes
    params:
    - dvc_stamps.json:
      - jobs.mine_pairs-demo_h
    outs:
    - results/demo_h/mining
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWluaW5nL21hbmlmZXN0Lmpzb24=
  mine_pairs-demo_l:
    cmd: snakemake --quiet all -- results/demo_l/mining/manifest.json
    deps:
    - results/builds/demo/sessions
    - results/builds/demo/likes
    params:
    - dvc_stamps.json:
      - jobs.mine_pairs-demo_l
    outs:
    - results/demo_l/mining
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWluaW5nL21hbmlmZXN0Lmpzb24=
  predict_days-demo_diary-fpmc:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/fpmc/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-fpmc
    outs:
    - results/diaries/demo_diary/models/fpmc
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL2ZwbWMvbWFuaWZlc3QuanNvbg==
  predict_days-demo_diary-global:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/global/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-global
    outs:
    - results/diaries/demo_diary/models/global
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL2dsb2JhbC9tYW5pZmVzdC5qc29u
  predict_days-demo_diary-habit:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/habit/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-habit
    outs:
    - results/diaries/demo_diary/models/habit
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL2hhYml0L21hbmlmZXN0Lmpzb24=
  predict_days-demo_diary-hpf:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/hpf/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-hpf
    outs:
    - results/diaries/demo_diary/models/hpf
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL2hwZi9tYW5pZmVzdC5qc29u
  predict_days-demo_diary-lda:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/lda/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-lda
    outs:
    - results/diaries/demo_diary/models/lda
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL2xkYS9tYW5pZmVzdC5qc29u
  predict_days-demo_diary-mixture:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/mixture/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-mixture
    outs:
    - results/diaries/demo_diary/models/mixture
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL21peHR1cmUvbWFuaWZlc3QuanNvbg==
  predict_days-demo_diary-mixture_tw:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/mixture_tw/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-mixture_tw
    outs:
    - results/diaries/demo_diary/models/mixture_tw
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL21peHR1cmVfdHcvbWFuaWZlc3QuanNvbg==
  predict_days-demo_diary-nmf:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/nmf/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-nmf
    outs:
    - results/diaries/demo_diary/models/nmf
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL25tZi9tYW5pZmVzdC5qc29u
  predict_days-demo_diary-personal:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/personal/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-personal
    outs:
    - results/diaries/demo_diary/models/personal
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL3BlcnNvbmFsL21hbmlmZXN0Lmpzb24=
  predict_days-demo_diary-tifu_knn:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/models/tifu_knn/manifest.json
    deps:
    - results/diaries/demo_diary/core
    - results/diaries/demo_diary/windows
    params:
    - dvc_stamps.json:
      - jobs.predict_days-demo_diary-tifu_knn
    outs:
    - results/diaries/demo_diary/models/tifu_knn
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvbW9kZWxzL3RpZnVfa25uL21hbmlmZXN0Lmpzb24=
  read_diary-demo_diary:
    cmd: snakemake --quiet all -- results/diaries/demo_diary/read/manifest.json
    deps:
    - results/generated/diary/mfp-diaries.tsv
    - results/generated/diary/profiles.csv
    - results/generated/diary/SYNTHETIC.txt
    params:
    - dvc_stamps.json:
      - jobs.read_diary-demo_diary
    outs:
    - results/diaries/demo_diary/read
    - .snakemake/metadata/cmVzdWx0cy9kaWFyaWVzL2RlbW9fZGlhcnkvcmVhZC9tYW5pZmVzdC5qc29u
  read_dump-demo_allrecipes:
    cmd: snakemake --quiet all -- results/dumps/demo_allrecipes/manifest.json
    deps:
    - results/generated/recipes/allrecipes/raw-data_recipe.csv
    - results/generated/recipes/allrecipes/raw-data_interaction.csv
    - results/generated/recipes/allrecipes/SYNTHETIC.txt
    - results/generated/recipes/foodcom/RAW_recipes.csv
    - results/generated/recipes/foodcom/RAW_interactions.csv
    - results/generated/recipes/foodcom/SYNTHETIC.txt
    params:
    - dvc_stamps.json:
      - jobs.read_dump-demo_allrecipes
    outs:
    - results/dumps/demo_allrecipes
    - .snakemake/metadata/cmVzdWx0cy9kdW1wcy9kZW1vX2FsbHJlY2lwZXMvbWFuaWZlc3QuanNvbg==
  read_dump-demo_foodcom:
    cmd: snakemake --quiet all -- results/dumps/demo_foodcom/manifest.json
    deps:
    - results/generated/recipes/allrecipes/raw-data_recipe.csv
    - results/generated/recipes/allrecipes/raw-data_interaction.csv
    - results/generated/recipes/allrecipes/SYNTHETIC.txt
    - results/generated/recipes/foodcom/RAW_recipes.csv
    - results/generated/recipes/foodcom/RAW_interactions.csv
    - results/generated/recipes/foodcom/SYNTHETIC.txt
    params:
    - dvc_stamps.json:
      - jobs.read_dump-demo_foodcom
    outs:
    - results/dumps/demo_foodcom
    - .snakemake/metadata/cmVzdWx0cy9kdW1wcy9kZW1vX2Zvb2Rjb20vbWFuaWZlc3QuanNvbg==
  review_phrases-demo:
    cmd: snakemake --quiet all -- results/builds/demo/review/manifest.json
    deps:
    - results/builds/demo/phrases
    params:
    - dvc_stamps.json:
      - jobs.review_phrases-demo
    outs:
    - results/builds/demo/review
    - .snakemake/metadata/cmVzdWx0cy9idWlsZHMvZGVtby9yZXZpZXcvbWFuaWZlc3QuanNvbg==
  score_health-demo:
    cmd: snakemake --quiet all -- results/builds/demo/health/manifest.json
    deps:
    - results/dumps/demo_allrecipes
    params:
    - dvc_stamps.json:
      - jobs.score_health-demo
    outs:
    - results/builds/demo/health
    - .snakemake/metadata/cmVzdWx0cy9idWlsZHMvZGVtby9oZWFsdGgvbWFuaWZlc3QuanNvbg==
  select_likes-demo:
    cmd: snakemake --quiet all -- results/builds/demo/likes/manifest.json
    deps:
    - results/dumps/demo_allrecipes
    params:
    - dvc_stamps.json:
      - jobs.select_likes-demo
    outs:
    - results/builds/demo/likes
    - .snakemake/metadata/cmVzdWx0cy9idWlsZHMvZGVtby9saWtlcy9tYW5pZmVzdC5qc29u
  simulate_sessions-demo:
    cmd: snakemake --quiet all -- results/builds/demo/sessions/manifest.json
    deps:
    - results/builds/demo/likes
    - results/builds/demo/courses
    params:
    - dvc_stamps.json:
      - jobs.simulate_sessions-demo
    outs:
    - results/builds/demo/sessions
    - .snakemake/metadata/cmVzdWx0cy9idWlsZHMvZGVtby9zZXNzaW9ucy9tYW5pZmVzdC5qc29u
  split_dataset-demo_h:
    cmd: snakemake --quiet all -- results/demo_h/dataset/manifest.json
    deps:
    - results/demo_h/core
    - results/builds/demo/likes
    - results/builds/demo/courses
    - results/builds/demo/health
    params:
    - dvc_stamps.json:
      - jobs.split_dataset-demo_h
    outs:
    - results/demo_h/dataset
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvZGF0YXNldC9tYW5pZmVzdC5qc29u
  split_dataset-demo_l:
    cmd: snakemake --quiet all -- results/demo_l/dataset/manifest.json
    deps:
    - results/demo_l/core
    - results/builds/demo/likes
    - results/builds/demo/courses
    - results/builds/demo/health
    params:
    - dvc_stamps.json:
      - jobs.split_dataset-demo_l
    outs:
    - results/demo_l/dataset
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvZGF0YXNldC9tYW5pZmVzdC5qc29u
  trade_for_health-demo_h-released-crosscbr:
    cmd: snakemake --quiet all -- results/demo_h/released/health/crosscbr/manifest.json
    deps:
    - results/demo_h/released/run1/models/crosscbr
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.trade_for_health-demo_h-released-crosscbr
    outs:
    - results/demo_h/released/health/crosscbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvaGVhbHRoL2Nyb3NzY2JyL21hbmlmZXN0Lmpzb24=
  trade_for_health-demo_h-unseen_course-completion:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/health/completion/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/models/completion
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.trade_for_health-demo_h-unseen_course-completion
    outs:
    - results/demo_h/unseen_course/health/completion
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9oZWFsdGgvY29tcGxldGlvbi9tYW5pZmVzdC5qc29u
  trade_for_health-demo_l-released-crosscbr:
    cmd: snakemake --quiet all -- results/demo_l/released/health/crosscbr/manifest.json
    deps:
    - results/demo_l/released/run1/models/crosscbr
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.trade_for_health-demo_l-released-crosscbr
    outs:
    - results/demo_l/released/health/crosscbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvaGVhbHRoL2Nyb3NzY2JyL21hbmlmZXN0Lmpzb24=
  trade_for_health-demo_l-unseen_course-completion:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/health/completion/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/models/completion
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.trade_for_health-demo_l-unseen_course-completion
    outs:
    - results/demo_l/unseen_course/health/completion
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9oZWFsdGgvY29tcGxldGlvbi9tYW5pZmVzdC5qc29u
  train_model-demo_h-masked-1-bgcn:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/bgcn/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-bgcn
    outs:
    - results/demo_h/masked/run1/models/bgcn
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL2JnY24vbWFuaWZlc3QuanNvbg==
  train_model-demo_h-masked-1-cfr:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/cfr/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-cfr
    outs:
    - results/demo_h/masked/run1/models/cfr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL2Nmci9tYW5pZmVzdC5qc29u
  train_model-demo_h-masked-1-completion:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/completion/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-completion
    outs:
    - results/demo_h/masked/run1/models/completion
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL2NvbXBsZXRpb24vbWFuaWZlc3QuanNvbg==
  train_model-demo_h-masked-1-course_level:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/course_level/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-course_level
    outs:
    - results/demo_h/masked/run1/models/course_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL2NvdXJzZV9sZXZlbC9tYW5pZmVzdC5qc29u
  train_model-demo_h-masked-1-crosscbr:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/crosscbr/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-crosscbr
    outs:
    - results/demo_h/masked/run1/models/crosscbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL2Nyb3NzY2JyL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-masked-1-dam:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/dam/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-dam
    outs:
    - results/demo_h/masked/run1/models/dam
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL2RhbS9tYW5pZmVzdC5qc29u
  train_model-demo_h-masked-1-hypermbr:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/hypermbr/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-hypermbr
    outs:
    - results/demo_h/masked/run1/models/hypermbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL2h5cGVybWJyL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-masked-1-lookup:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/lookup/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-lookup
    outs:
    - results/demo_h/masked/run1/models/lookup
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL2xvb2t1cC9tYW5pZmVzdC5qc29u
  train_model-demo_h-masked-1-meal_level:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/meal_level/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-meal_level
    outs:
    - results/demo_h/masked/run1/models/meal_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL21lYWxfbGV2ZWwvbWFuaWZlc3QuanNvbg==
  train_model-demo_h-masked-1-multicbr:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/multicbr/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-multicbr
    outs:
    - results/demo_h/masked/run1/models/multicbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL211bHRpY2JyL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-masked-1-popularity:
    cmd: snakemake --quiet all -- results/demo_h/masked/run1/models/popularity/manifest.json
    deps:
    - results/demo_h/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-masked-1-popularity
    outs:
    - results/demo_h/masked/run1/models/popularity
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvbWFza2VkL3J1bjEvbW9kZWxzL3BvcHVsYXJpdHkvbWFuaWZlc3QuanNvbg==
  train_model-demo_h-released-1-bgcn:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/bgcn/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-bgcn
    outs:
    - results/demo_h/released/run1/models/bgcn
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvYmdjbi9tYW5pZmVzdC5qc29u
  train_model-demo_h-released-1-cfr:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/cfr/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-cfr
    outs:
    - results/demo_h/released/run1/models/cfr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvY2ZyL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-released-1-completion:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/completion/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-completion
    outs:
    - results/demo_h/released/run1/models/completion
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvY29tcGxldGlvbi9tYW5pZmVzdC5qc29u
  train_model-demo_h-released-1-course_level:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/course_level/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-course_level
    outs:
    - results/demo_h/released/run1/models/course_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvY291cnNlX2xldmVsL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-released-1-crosscbr:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/crosscbr/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-crosscbr
    outs:
    - results/demo_h/released/run1/models/crosscbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvY3Jvc3NjYnIvbWFuaWZlc3QuanNvbg==
  train_model-demo_h-released-1-dam:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/dam/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-dam
    outs:
    - results/demo_h/released/run1/models/dam
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvZGFtL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-released-1-hypermbr:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/hypermbr/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-hypermbr
    outs:
    - results/demo_h/released/run1/models/hypermbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvaHlwZXJtYnIvbWFuaWZlc3QuanNvbg==
  train_model-demo_h-released-1-lookup:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/lookup/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-lookup
    outs:
    - results/demo_h/released/run1/models/lookup
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvbG9va3VwL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-released-1-meal_level:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/meal_level/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-meal_level
    outs:
    - results/demo_h/released/run1/models/meal_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvbWVhbF9sZXZlbC9tYW5pZmVzdC5qc29u
  train_model-demo_h-released-1-multicbr:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/multicbr/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-multicbr
    outs:
    - results/demo_h/released/run1/models/multicbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvbXVsdGljYnIvbWFuaWZlc3QuanNvbg==
  train_model-demo_h-released-1-popularity:
    cmd: snakemake --quiet all -- results/demo_h/released/run1/models/popularity/manifest.json
    deps:
    - results/demo_h/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-released-1-popularity
    outs:
    - results/demo_h/released/run1/models/popularity
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvcmVsZWFzZWQvcnVuMS9tb2RlbHMvcG9wdWxhcml0eS9tYW5pZmVzdC5qc29u
  train_model-demo_h-unseen_course-1-bgcn:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/bgcn/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-bgcn
    outs:
    - results/demo_h/unseen_course/run1/models/bgcn
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9iZ2NuL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-unseen_course-1-cfr:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/cfr/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-cfr
    outs:
    - results/demo_h/unseen_course/run1/models/cfr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9jZnIvbWFuaWZlc3QuanNvbg==
  train_model-demo_h-unseen_course-1-completion:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/completion/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-completion
    outs:
    - results/demo_h/unseen_course/run1/models/completion
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9jb21wbGV0aW9uL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-unseen_course-1-course_level:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/course_level/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-course_level
    outs:
    - results/demo_h/unseen_course/run1/models/course_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9jb3Vyc2VfbGV2ZWwvbWFuaWZlc3QuanNvbg==
  train_model-demo_h-unseen_course-1-crosscbr:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/crosscbr/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-crosscbr
    outs:
    - results/demo_h/unseen_course/run1/models/crosscbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9jcm9zc2Nici9tYW5pZmVzdC5qc29u
  train_model-demo_h-unseen_course-1-dam:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/dam/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-dam
    outs:
    - results/demo_h/unseen_course/run1/models/dam
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9kYW0vbWFuaWZlc3QuanNvbg==
  train_model-demo_h-unseen_course-1-hypermbr:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/hypermbr/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-hypermbr
    outs:
    - results/demo_h/unseen_course/run1/models/hypermbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9oeXBlcm1ici9tYW5pZmVzdC5qc29u
  train_model-demo_h-unseen_course-1-lookup:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/lookup/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-lookup
    outs:
    - results/demo_h/unseen_course/run1/models/lookup
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9sb29rdXAvbWFuaWZlc3QuanNvbg==
  train_model-demo_h-unseen_course-1-meal_level:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/meal_level/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-meal_level
    outs:
    - results/demo_h/unseen_course/run1/models/meal_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9tZWFsX2xldmVsL21hbmlmZXN0Lmpzb24=
  train_model-demo_h-unseen_course-1-multicbr:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/multicbr/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-multicbr
    outs:
    - results/demo_h/unseen_course/run1/models/multicbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9tdWx0aWNici9tYW5pZmVzdC5qc29u
  train_model-demo_h-unseen_course-1-popularity:
    cmd: snakemake --quiet all -- results/demo_h/unseen_course/run1/models/popularity/manifest.json
    deps:
    - results/demo_h/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_h-unseen_course-1-popularity
    outs:
    - results/demo_h/unseen_course/run1/models/popularity
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2gvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9wb3B1bGFyaXR5L21hbmlmZXN0Lmpzb24=
  train_model-demo_l-masked-1-bgcn:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/bgcn/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-bgcn
    outs:
    - results/demo_l/masked/run1/models/bgcn
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL2JnY24vbWFuaWZlc3QuanNvbg==
  train_model-demo_l-masked-1-cfr:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/cfr/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-cfr
    outs:
    - results/demo_l/masked/run1/models/cfr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL2Nmci9tYW5pZmVzdC5qc29u
  train_model-demo_l-masked-1-completion:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/completion/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-completion
    outs:
    - results/demo_l/masked/run1/models/completion
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL2NvbXBsZXRpb24vbWFuaWZlc3QuanNvbg==
  train_model-demo_l-masked-1-course_level:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/course_level/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-course_level
    outs:
    - results/demo_l/masked/run1/models/course_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL2NvdXJzZV9sZXZlbC9tYW5pZmVzdC5qc29u
  train_model-demo_l-masked-1-crosscbr:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/crosscbr/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-crosscbr
    outs:
    - results/demo_l/masked/run1/models/crosscbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL2Nyb3NzY2JyL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-masked-1-dam:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/dam/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-dam
    outs:
    - results/demo_l/masked/run1/models/dam
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL2RhbS9tYW5pZmVzdC5qc29u
  train_model-demo_l-masked-1-hypermbr:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/hypermbr/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-hypermbr
    outs:
    - results/demo_l/masked/run1/models/hypermbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL2h5cGVybWJyL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-masked-1-lookup:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/lookup/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-lookup
    outs:
    - results/demo_l/masked/run1/models/lookup
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL2xvb2t1cC9tYW5pZmVzdC5qc29u
  train_model-demo_l-masked-1-meal_level:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/meal_level/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-meal_level
    outs:
    - results/demo_l/masked/run1/models/meal_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL21lYWxfbGV2ZWwvbWFuaWZlc3QuanNvbg==
  train_model-demo_l-masked-1-multicbr:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/multicbr/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-multicbr
    outs:
    - results/demo_l/masked/run1/models/multicbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL211bHRpY2JyL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-masked-1-popularity:
    cmd: snakemake --quiet all -- results/demo_l/masked/run1/models/popularity/manifest.json
    deps:
    - results/demo_l/masked/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-masked-1-popularity
    outs:
    - results/demo_l/masked/run1/models/popularity
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvbWFza2VkL3J1bjEvbW9kZWxzL3BvcHVsYXJpdHkvbWFuaWZlc3QuanNvbg==
  train_model-demo_l-released-1-bgcn:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/bgcn/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-bgcn
    outs:
    - results/demo_l/released/run1/models/bgcn
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvYmdjbi9tYW5pZmVzdC5qc29u
  train_model-demo_l-released-1-cfr:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/cfr/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-cfr
    outs:
    - results/demo_l/released/run1/models/cfr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvY2ZyL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-released-1-completion:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/completion/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-completion
    outs:
    - results/demo_l/released/run1/models/completion
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvY29tcGxldGlvbi9tYW5pZmVzdC5qc29u
  train_model-demo_l-released-1-course_level:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/course_level/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-course_level
    outs:
    - results/demo_l/released/run1/models/course_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvY291cnNlX2xldmVsL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-released-1-crosscbr:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/crosscbr/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-crosscbr
    outs:
    - results/demo_l/released/run1/models/crosscbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvY3Jvc3NjYnIvbWFuaWZlc3QuanNvbg==
  train_model-demo_l-released-1-dam:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/dam/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-dam
    outs:
    - results/demo_l/released/run1/models/dam
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvZGFtL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-released-1-hypermbr:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/hypermbr/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-hypermbr
    outs:
    - results/demo_l/released/run1/models/hypermbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvaHlwZXJtYnIvbWFuaWZlc3QuanNvbg==
  train_model-demo_l-released-1-lookup:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/lookup/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-lookup
    outs:
    - results/demo_l/released/run1/models/lookup
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvbG9va3VwL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-released-1-meal_level:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/meal_level/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-meal_level
    outs:
    - results/demo_l/released/run1/models/meal_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvbWVhbF9sZXZlbC9tYW5pZmVzdC5qc29u
  train_model-demo_l-released-1-multicbr:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/multicbr/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-multicbr
    outs:
    - results/demo_l/released/run1/models/multicbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvbXVsdGljYnIvbWFuaWZlc3QuanNvbg==
  train_model-demo_l-released-1-popularity:
    cmd: snakemake --quiet all -- results/demo_l/released/run1/models/popularity/manifest.json
    deps:
    - results/demo_l/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-released-1-popularity
    outs:
    - results/demo_l/released/run1/models/popularity
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvcmVsZWFzZWQvcnVuMS9tb2RlbHMvcG9wdWxhcml0eS9tYW5pZmVzdC5qc29u
  train_model-demo_l-unseen_course-1-bgcn:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/bgcn/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-bgcn
    outs:
    - results/demo_l/unseen_course/run1/models/bgcn
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9iZ2NuL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-unseen_course-1-cfr:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/cfr/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-cfr
    outs:
    - results/demo_l/unseen_course/run1/models/cfr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9jZnIvbWFuaWZlc3QuanNvbg==
  train_model-demo_l-unseen_course-1-completion:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/completion/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-completion
    outs:
    - results/demo_l/unseen_course/run1/models/completion
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9jb21wbGV0aW9uL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-unseen_course-1-course_level:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/course_level/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-course_level
    outs:
    - results/demo_l/unseen_course/run1/models/course_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9jb3Vyc2VfbGV2ZWwvbWFuaWZlc3QuanNvbg==
  train_model-demo_l-unseen_course-1-crosscbr:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/crosscbr/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-crosscbr
    outs:
    - results/demo_l/unseen_course/run1/models/crosscbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9jcm9zc2Nici9tYW5pZmVzdC5qc29u
  train_model-demo_l-unseen_course-1-dam:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/dam/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-dam
    outs:
    - results/demo_l/unseen_course/run1/models/dam
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9kYW0vbWFuaWZlc3QuanNvbg==
  train_model-demo_l-unseen_course-1-hypermbr:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/hypermbr/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-hypermbr
    outs:
    - results/demo_l/unseen_course/run1/models/hypermbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9oeXBlcm1ici9tYW5pZmVzdC5qc29u
  train_model-demo_l-unseen_course-1-lookup:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/lookup/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-lookup
    outs:
    - results/demo_l/unseen_course/run1/models/lookup
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9sb29rdXAvbWFuaWZlc3QuanNvbg==
  train_model-demo_l-unseen_course-1-meal_level:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/meal_level/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-meal_level
    outs:
    - results/demo_l/unseen_course/run1/models/meal_level
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9tZWFsX2xldmVsL21hbmlmZXN0Lmpzb24=
  train_model-demo_l-unseen_course-1-multicbr:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/multicbr/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-multicbr
    outs:
    - results/demo_l/unseen_course/run1/models/multicbr
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9tdWx0aWNici9tYW5pZmVzdC5qc29u
  train_model-demo_l-unseen_course-1-popularity:
    cmd: snakemake --quiet all -- results/demo_l/unseen_course/run1/models/popularity/manifest.json
    deps:
    - results/demo_l/unseen_course/run1/dataset
    params:
    - dvc_stamps.json:
      - jobs.train_model-demo_l-unseen_course-1-popularity
    outs:
    - results/demo_l/unseen_course/run1/models/popularity
    - .snakemake/metadata/cmVzdWx0cy9kZW1vX2wvdW5zZWVuX2NvdXJzZS9ydW4xL21vZGVscy9wb3B1bGFyaXR5L21hbmlmZXN0Lmpzb24=
metrics:
- results/diaries/demo_diary/models/fpmc/metrics.json
- results/diaries/demo_diary/models/global/metrics.json
- results/diaries/demo_diary/models/habit/metrics.json
- results/diaries/demo_diary/models/hpf/metrics.json
- results/diaries/demo_diary/models/lda/metrics.json
- results/diaries/demo_diary/models/mixture/metrics.json
- results/diaries/demo_diary/models/mixture_tw/metrics.json
- results/diaries/demo_diary/models/nmf/metrics.json
- results/diaries/demo_diary/models/personal/metrics.json
- results/diaries/demo_diary/models/tifu_knn/metrics.json
- results/demo_h/masked/run1/models/bgcn/metrics.json
- results/demo_h/masked/run1/models/cfr/metrics.json
- results/demo_h/masked/run1/models/completion/metrics.json
- results/demo_h/masked/run1/models/course_level/metrics.json
- results/demo_h/masked/run1/models/crosscbr/metrics.json
- results/demo_h/masked/run1/models/dam/metrics.json
- results/demo_h/masked/run1/models/hypermbr/metrics.json
- results/demo_h/masked/run1/models/lookup/metrics.json
- results/demo_h/masked/run1/models/meal_level/metrics.json
- results/demo_h/masked/run1/models/multicbr/metrics.json
- results/demo_h/masked/run1/models/popularity/metrics.json
- results/demo_h/released/run1/models/bgcn/metrics.json
- results/demo_h/released/run1/models/cfr/metrics.json
- results/demo_h/released/run1/models/completion/metrics.json
- results/demo_h/released/run1/models/course_level/metrics.json
- results/demo_h/released/run1/models/crosscbr/metrics.json
- results/demo_h/released/run1/models/dam/metrics.json
- results/demo_h/released/run1/models/hypermbr/metrics.json
- results/demo_h/released/run1/models/lookup/metrics.json
- results/demo_h/released/run1/models/meal_level/metrics.json
- results/demo_h/released/run1/models/multicbr/metrics.json
- results/demo_h/released/run1/models/popularity/metrics.json
- results/demo_h/unseen_course/run1/models/bgcn/metrics.json
- results/demo_h/unseen_course/run1/models/cfr/metrics.json
- results/demo_h/unseen_course/run1/models/completion/metrics.json
- results/demo_h/unseen_course/run1/models/course_level/metrics.json
- results/demo_h/unseen_course/run1/models/crosscbr/metrics.json
- results/demo_h/unseen_course/run1/models/dam/metrics.json
- results/demo_h/unseen_course/run1/models/hypermbr/metrics.json
- results/demo_h/unseen_course/run1/models/lookup/metrics.json
- results/demo_h/unseen_course/run1/models/meal_level/metrics.json
- results/demo_h/unseen_course/run1/models/multicbr/metrics.json
- results/demo_h/unseen_course/run1/models/popularity/metrics.json
- results/demo_l/masked/run1/models/bgcn/metrics.json
- results/demo_l/masked/run1/models/cfr/metrics.json
- results/demo_l/masked/run1/models/completion/metrics.json
- results/demo_l/masked/run1/models/course_level/metrics.json
- results/demo_l/masked/run1/models/crosscbr/metrics.json
- results/demo_l/masked/run1/models/dam/metrics.json
- results/demo_l/masked/run1/models/hypermbr/metrics.json
- results/demo_l/masked/run1/models/lookup/metrics.json
- results/demo_l/masked/run1/models/meal_level/metrics.json
- results/demo_l/masked/run1/models/multicbr/metrics.json
- results/demo_l/masked/run1/models/popularity/metrics.json
- results/demo_l/released/run1/models/bgcn/metrics.json
- results/demo_l/released/run1/models/cfr/metrics.json
- results/demo_l/released/run1/models/completion/metrics.json
- results/demo_l/released/run1/models/course_level/metrics.json
- results/demo_l/released/run1/models/crosscbr/metrics.json
- results/demo_l/released/run1/models/dam/metrics.json
- results/demo_l/released/run1/models/hypermbr/metrics.json
- results/demo_l/released/run1/models/lookup/metrics.json
- results/demo_l/released/run1/models/meal_level/metrics.json
- results/demo_l/released/run1/models/multicbr/metrics.json
- results/demo_l/released/run1/models/popularity/metrics.json
- results/demo_l/unseen_course/run1/models/bgcn/metrics.json
- results/demo_l/unseen_course/run1/models/cfr/metrics.json
- results/demo_l/unseen_course/run1/models/completion/metrics.json
- results/demo_l/unseen_course/run1/models/course_level/metrics.json
- results/demo_l/unseen_course/run1/models/crosscbr/metrics.json
- results/demo_l/unseen_course/run1/models/dam/metrics.json
- results/demo_l/unseen_course/run1/models/hypermbr/metrics.json
- results/demo_l/unseen_course/run1/models/lookup/metrics.json
- results/demo_l/unseen_course/run1/models/meal_level/metrics.json
- results/demo_l/unseen_course/run1/models/multicbr/metrics.json
- results/demo_l/unseen_course/run1/models/popularity/metrics.json
plots:
- validation:
    x: epoch
    y:
      results/demo_h/masked/run1/models/bgcn/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/cfr/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/completion/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/course_level/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/crosscbr/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/dam/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/hypermbr/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/lookup/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/meal_level/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/multicbr/history.csv: validation_recall@20
      results/demo_h/masked/run1/models/popularity/history.csv: validation_recall@20
      results/demo_h/released/run1/models/bgcn/history.csv: validation_recall@20
      results/demo_h/released/run1/models/cfr/history.csv: validation_recall@20
      results/demo_h/released/run1/models/completion/history.csv: validation_recall@20
      results/demo_h/released/run1/models/course_level/history.csv: validation_recall@20
      results/demo_h/released/run1/models/crosscbr/history.csv: validation_recall@20
      results/demo_h/released/run1/models/dam/history.csv: validation_recall@20
      results/demo_h/released/run1/models/hypermbr/history.csv: validation_recall@20
      results/demo_h/released/run1/models/lookup/history.csv: validation_recall@20
      results/demo_h/released/run1/models/meal_level/history.csv: validation_recall@20
      results/demo_h/released/run1/models/multicbr/history.csv: validation_recall@20
      results/demo_h/released/run1/models/popularity/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/bgcn/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/cfr/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/completion/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/course_level/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/crosscbr/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/dam/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/hypermbr/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/lookup/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/meal_level/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/multicbr/history.csv: validation_recall@20
      results/demo_h/unseen_course/run1/models/popularity/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/bgcn/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/cfr/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/completion/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/course_level/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/crosscbr/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/dam/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/hypermbr/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/lookup/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/meal_level/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/multicbr/history.csv: validation_recall@20
      results/demo_l/masked/run1/models/popularity/history.csv: validation_recall@20
      results/demo_l/released/run1/models/bgcn/history.csv: validation_recall@20
      results/demo_l/released/run1/models/cfr/history.csv: validation_recall@20
      results/demo_l/released/run1/models/completion/history.csv: validation_recall@20
      results/demo_l/released/run1/models/course_level/history.csv: validation_recall@20
      results/demo_l/released/run1/models/crosscbr/history.csv: validation_recall@20
      results/demo_l/released/run1/models/dam/history.csv: validation_recall@20
      results/demo_l/released/run1/models/hypermbr/history.csv: validation_recall@20
      results/demo_l/released/run1/models/lookup/history.csv: validation_recall@20
      results/demo_l/released/run1/models/meal_level/history.csv: validation_recall@20
      results/demo_l/released/run1/models/multicbr/history.csv: validation_recall@20
      results/demo_l/released/run1/models/popularity/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/bgcn/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/cfr/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/completion/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/course_level/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/crosscbr/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/dam/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/hypermbr/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/lookup/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/meal_level/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/multicbr/history.csv: validation_recall@20
      results/demo_l/unseen_course/run1/models/popularity/history.csv: validation_recall@20
